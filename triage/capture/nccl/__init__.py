"""What a job knows of its own collectives: NCCL's RAS report and PyTorch's flight recorder."""
