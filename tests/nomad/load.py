"""Counts what a PostgreSQL server does. These are counts, and not timings."""

import os
import re
import subprocess
from pathlib import Path

from postgres import Server

SETTINGS = ("shared_preload_libraries=pg_stat_statements", "min_wal_size=80MB", "max_wal_size=1GB")

OF_DAEMONS = "FROM pg_stat_statements WHERE query NOT LIKE '%pg_stat_%'"
OF_DATABASE = "FROM pg_stat_database WHERE datname = current_database()"
QUERIES = {
    "queries": f"sum(calls) {OF_DAEMONS}",  # not BEGIN and its like, which are not counted
    "commits": f"xact_commit {OF_DATABASE}",
    "rollbacks": f"xact_rollback {OF_DATABASE}",
    "notices": f"sum(calls) {OF_DAEMONS} AND query LIKE '%pg_notify%'",
    "saves": f"sum(calls) {OF_DAEMONS} AND query LIKE 'INSERT INTO saves %'",
    "changed scores": f"sum(calls) {OF_DAEMONS} AND query LIKE 'INSERT INTO entries %'",
    "rows read": f"tup_fetched {OF_DATABASE}",
    "rows written": f"tup_inserted + tup_updated + tup_deleted {OF_DATABASE}",
    "bytes of write-ahead log": "pg_current_wal_lsn() - '0/0'",
}


def query(server: Server, sql: str) -> list[str]:
    return subprocess.check_output(["psql", "-XqAt", f"{server.url}/postgres", "-c", sql],
                                   text=True).splitlines()


def cpu_seconds(pid: int) -> float:
    """Of the process and all its children, alive or not."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(int(child)) for child in children)


def read_counters(server: Server) -> dict[str, float]:
    columns = ", ".join(f"coalesce((SELECT {each}), 0)" for each in QUERIES.values())
    counters = dict(zip(QUERIES, map(float, query(server, f"SELECT {columns}")[0].split("|"))))
    sockets = subprocess.check_output(["ss", "-Hti", f"sport = :{server.port}"], text=True)
    for name in "received", "sent":
        counters[f"bytes {name}"] = sum(map(int, re.findall(rf"bytes_{name}:(\d+)", sockets)))
    counters["ms of CPU"] = 1000 * cpu_seconds(server.process.pid)
    return counters


def costliest_statements(server: Server) -> list[str]:
    return query(server, "SELECT format('%8s calls %9s rows %7s ms  %s', calls, rows,"
                         " round(total_exec_time), left(query, 90))"
                         f" {OF_DAEMONS} ORDER BY total_exec_time DESC LIMIT 12")
