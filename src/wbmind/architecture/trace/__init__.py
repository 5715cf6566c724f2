"""Traces: every message of a run, as JSON in an MCAP file. docs/traces.md gives the format."""

from wbmind.architecture.trace.writer import Recorder, TraceWriter

__all__ = ["Recorder", "TraceWriter"]
