"""A cable that fails once: `cable.py LISTEN_PORT PHONE_PORT TEXT`.

It relays between two ports, and breaks in the middle of the first data that holds TEXT.
"""

import asyncio
import contextlib
import sys


async def main(listen_port, phone_port, text):
    intact = True

    async def relay(source, sink):
        nonlocal intact
        with contextlib.suppress(OSError), contextlib.closing(sink):
            while data := await source.read(1 << 16):
                if intact and text in data:
                    intact = False
                    sink.write(data[: data.index(text)])
                    print("cable cut", flush=True)
                    return
                sink.write(data)
                await sink.drain()

    async def connect(from_server, to_server):
        from_phone, to_phone = await asyncio.open_connection("127.0.0.1", phone_port)
        await asyncio.gather(relay(from_server, to_phone), relay(from_phone, to_server))

    server = await asyncio.start_server(connect, "127.0.0.1", listen_port)
    await server.serve_forever()


asyncio.run(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3].encode()))
