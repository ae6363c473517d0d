"""Failures that a test asks for."""

import re
import threading
from dataclasses import dataclass


@dataclass
class Fault:
    method: str
    path: re.Pattern[str]
    status: int
    times: int
    after: bool


class Faults:
    def __init__(self):
        self._faults = []
        self._lock = threading.Lock()

    def add(self, fault):
        self._faults.append(fault)

    def take(self, method, path):
        """Use up one turn of the oldest fault that matches."""
        with self._lock:
            for fault in self._faults:
                if fault.times > 0 and fault.method == method and fault.path.search(path):
                    fault.times -= 1
                    return fault
        return None
