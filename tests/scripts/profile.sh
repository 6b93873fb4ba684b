#!/usr/bin/env bash
# What limits each CUDA kernel of a suite of `baton bench`, by Nsight Compute's counters.
#
#   tests/scripts/profile.sh SUITE    ncu and baton must be on PATH
set -euo pipefail
# The time, a warp's instructions, and the shares of the peak rates at which instructions are issued,
# special functions computed and memory moved; then the bytes read from and written to the card's memory.
metrics=gpu__time_duration.sum,smsp__inst_executed.sum,smsp__issue_active.avg.pct_of_peak_sustained_active
metrics+=,sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active
metrics+=,dram__throughput.avg.pct_of_peak_sustained_elapsed,dram__bytes_read.sum,dram__bytes_write.sum
table=$(mktemp)
trap 'rm -f "$table"' EXIT
# Each kernel's second launch, since the first fills caches.
ncu --clock-control none --filter-mode per-launch-config --launch-skip 1 --launch-count 1 --metrics $metrics \
  --csv --page raw --print-units base --log-file "$table" baton bench --only "${1:?name a suite}" --backend cuda >/dev/null
python3 - "$table" $metrics <<'END'
import csv, sys

lines = [line for line in open(sys.argv[1]) if line.startswith('"')]
print(f"{'kernel':32}      ms  instructions a pixel  issue %  special %  memory %  bytes a pixel: read  written")
for row in list(csv.DictReader(lines))[1:]:
    time, count, *shares, read, written = (float(row[name].replace(",", "")) for name in sys.argv[2].split(","))
    each = count * 32 / (3840 * 2160)
    print(f"{row['Kernel Name']:32.32}{time / 1e6:8.4f}{each:22.1f}", *(f"{share:9.0f}" for share in shares),
          f"{read / (3840 * 2160):20.2f}{written / (3840 * 2160):9.2f}")
END
