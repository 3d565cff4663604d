"""Run in a network namespace of its own: uses the product, and prints how often it tried to leave the machine."""

import fcntl
import json
import re
import socket
import struct
import subprocess
import sys
import urllib.request
from pathlib import Path

BIDAF = Path(sys.executable).with_name("bidaf")
QUESTION = "Who built the mill?"


def attempts():
    """Packets with no route, and datagrams such as a look-up of a name. The kernel counts native code's too."""
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        names[0] + name: value
        for names, values in zip(lines[::2], lines[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    return int(counts["Ip:OutNoRoutes"]) + int(counts["Udp:OutDatagrams"])


def main():
    with socket.socket() as probe:
        probe.connect_ex(("127.0.0.1", 9))  # Not even loopback is up yet, so this must count.
        noticed = attempts()
        fcntl.ioctl(probe, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
    for command in (["ask", QUESTION, "docs"], ["index", "docs", "--output", "i", "--workers", "2"]):
        subprocess.run([BIDAF, *command], check=True, stdout=subprocess.DEVNULL)
    with subprocess.Popen([BIDAF, "serve", "--index", "i", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline()).group()
            # An index is searched in a worker process.
            with urllib.request.urlopen(f"{address}/answer", json.dumps({"question": QUESTION}).encode()) as reply:
                answer = json.load(reply)["answer"]
        finally:
            server.terminate()
    print(json.dumps({"noticed": noticed, "attempts": attempts() - noticed, "answer": answer}))


if __name__ == "__main__":
    main()
