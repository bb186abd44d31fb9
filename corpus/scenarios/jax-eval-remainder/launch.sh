for id in 0 1 2; do
  RANK=$id python linear_probe.py &
  pids+=($!)
done
for pid in "${pids[@]}"; do wait "$pid" || exit; done
