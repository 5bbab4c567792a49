"""Healthy: sorts and groups in Polars."""
import polars

frame = polars.select(key=polars.int_range(4_000_000).hash() % 100000,
                      value=polars.int_range(4_000_000))
for _ in range(12):
    frame.sort("key").group_by("key").agg(polars.col("value").mean())
