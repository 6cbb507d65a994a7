"""Puts the programs of programs.py in a folder, and reads back what they saw."""

import json
import shlex
import socket
import sys
from pathlib import Path


class StandIns:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def install(self, name, **plan):
        script = Path(__file__).with_name("programs.py")
        command = shlex.join([sys.executable, "-I", "-S", str(script), name, str(self.folder)])
        (self.folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (self.folder / name).chmod(0o755)
        (self.folder / f"{name}.plan").write_text(json.dumps(plan))

    def serve(self, url):
        self.install("ollama", port=int(url.rpartition(":")[2]))

    def started(self, name):
        note = self.folder / f"{name}.started"
        return json.loads(note.read_text()) if note.exists() else None

    def server_is_up(self):
        host, port = self.started("ollama")["env"]["OLLAMA_HOST"].split(":")
        with socket.socket() as link:
            return link.connect_ex((host, int(port))) == 0
