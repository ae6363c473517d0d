"""Opens a listening socket in another process's network namespace, and hands it back over standard input.

It is run as a script, because a process cannot leave a user namespace once it has joined it.
"""

import ctypes
import fcntl
import os
import socket
import sys

_OWNING_USER_NAMESPACE = 0xB701  # This is NS_GET_USERNS, of ioctl_ns(2).


def main(pid: str, port: str) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    for namespace in (fcntl.ioctl(network, _OWNING_USER_NAMESPACE), network):
        if ctypes.CDLL(None, use_errno=True).setns(namespace, 0):
            sys.exit(os.strerror(ctypes.get_errno()))
    # The namespace has only a loopback, whose own address may not be up yet.
    listening = socket.create_server(("", int(port)), backlog=1024)
    socket.send_fds(socket.socket(fileno=0), [b"."], [listening.fileno()])


if __name__ == "__main__":
    main(*sys.argv[1:])
