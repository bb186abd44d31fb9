"""What the operating system shows of a job: processes, ranks, waits, files and the machine."""
