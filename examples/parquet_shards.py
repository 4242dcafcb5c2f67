"""Summarise each Parquet shard on its own, merge the summaries, and gate on the result.

Writes the folder parquet_shards/. Exits with status 1 if the gate fails.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import fastroc

rows, summaries = Path("parquet_shards/rows"), Path("parquet_shards/summaries")
rows.mkdir(parents=True, exist_ok=True)
summaries.mkdir(exist_ok=True)

random = np.random.default_rng(0)
for day in range(4):
    clicked = random.random(50_000) < 0.05
    score = random.normal(1.4 * clicked).astype(np.float32)
    pq.write_table(pa.table({"clicked": clicked, "score": score}), rows / f"day{day}.parquet")

# Each of these could run on another machine.
for shard in sorted(rows.glob("*.parquet")):
    roc = fastroc.roc("clicked", "score", data=shard)
    roc.save(summaries / f"{shard.stem}.roc")
    print(f"{shard.name}: AUC {roc.auc():.6f}")

merged = fastroc.merge(map(fastroc.load, sorted(summaries.glob("*.roc"))))
merged.save("parquet_shards/all.roc")
print(f"merged:       AUC {merged.auc()!r}")
print(f"all rows:     AUC {fastroc.roc_auc('clicked', 'score', data=rows)!r}", flush=True)

gate = "fastroc gate parquet_shards/all.roc --min-auc 0.8 --confidence 0.95"
sys.exit(subprocess.run([sys.executable, "-m", *gate.split()]).returncode)
