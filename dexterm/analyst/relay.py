"""A script that joins standard input and output to a Unix socket.

A CLI starts it as its MCP server. The server itself stays in dexterm's process, where the turn's bounds,
market and tape are, and where nothing has to be imported again for each question.
"""

import socket
import sys
from threading import Thread


def _send(link: socket.socket) -> None:
    with open(0, "rb", closefd=False) as lines:  # sys.stdin's lock would be held as Python exits
        for line in lines:
            link.sendall(line)
    link.shutdown(socket.SHUT_WR)


def main(address: str) -> None:
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(address)
        Thread(target=_send, args=(link,), daemon=True).start()
        while chunk := link.recv(2**16):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
