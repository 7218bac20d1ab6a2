"""A gRPC server, or a client that prints what became of each case. Its twins in JavaScript and Go print the same."""
import queue
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

LIMITS = [("grpc.max_receive_message_length", -1)]


def serve():
    def get(request, context):
        if request == b"missing":
            context.set_trailing_metadata([pair for pair in context.invocation_metadata() if pair[0] == "x-case"])
            context.abort(grpc.StatusCode.NOT_FOUND, "50% déjà")
        over = threading.Event()
        if request == b"slow" and context.add_callback(over.set):
            over.wait()
        return request

    handlers = {
        "Get": grpc.unary_unary_rpc_method_handler(get),
        "List": grpc.unary_stream_rpc_method_handler(lambda *_: (letter.encode() for letter in "abcde")),
        "Join": grpc.stream_unary_rpc_method_handler(lambda parts, _: b"".join(parts)),
        "Chat": grpc.stream_stream_rpc_method_handler(lambda messages, _: messages),
    }
    service = grpc.method_handlers_generic_handler("test.Echo", handlers)
    server = grpc.server(ThreadPoolExecutor(8), [service], options=LIMITS, compression=grpc.Compression.Gzip)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    server.wait_for_termination()


def play(address, security, policy):
    options = LIMITS + [("grpc.service_config", policy)]
    if security == "tls":
        channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(), options)
    else:
        channel = grpc.insecure_channel(address, options)

    def call(kind, method, name, request, **more):
        return getattr(channel, kind)("/test.Echo/" + method)(request, metadata=[("x-case", name)], **more)

    def get(name, request, **more):
        try:
            return call("unary_unary", "Get", name, request, **more).decode()
        except grpc.RpcError as error:
            return error

    def show(result):
        return result if isinstance(result, str) else f"status {result.code().value[0]}"

    def read(messages, on_message=lambda text: None):
        text = ""
        try:
            for message in messages:
                text += message.decode()
                on_message(text)
        except grpc.RpcError as error:
            return f"{text} {show(error)}"
        return text

    print("unary", show(get("unary", b"hi")))
    missing = get("error", b"missing")
    print("error", show(missing), missing.details(), dict(missing.trailing_metadata())["x-case"])
    print("large", len(get("large", b"x" * 5_000_000)))
    print("compressed", len(get("compressed", b"x" * 100_000, compression=grpc.Compression.Gzip)))
    print("deadline", show(get("deadline", b"slow", timeout=0.2)))
    for name in ["list", "cut"]:
        print(name, read(call("unary_stream", "List", name, b"")))
    print("join", call("stream_unary", "Join", "join", iter([b"a", b"b", b"c"])).decode())
    for name in ["chat", "cancel"]:
        outbox = queue.Queue()
        outbox.put(b"a")
        chat = call("stream_stream", "Chat", name, iter(outbox.get, None))
        finish = chat.cancel if name == "cancel" else lambda: outbox.put(None)
        print(name, read(chat, lambda text: outbox.put(b"b") if text == "a" else finish()))
    for name in ["retry", "pushback", "stream-drop", "connection-drop", "goaway", "after"]:
        print(name, show(get(name, b"hi")))


play(*sys.argv[1:]) if sys.argv[1:] else serve()
