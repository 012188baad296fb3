"""fakeredis as a server on loopback. It keeps nothing when it stops."""

import sys

from fakeredis import TcpFakeServer

from paretoq_runtime.lifeline import follow_parent

if __name__ == "__main__":
    follow_parent()
    TcpFakeServer(("127.0.0.1", int(sys.argv[1]))).serve_forever()
