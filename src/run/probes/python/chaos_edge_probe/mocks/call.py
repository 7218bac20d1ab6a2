"""A call that a mock may answer. The mock is asked first, and the real client fetches its answer from the proxy."""

from __future__ import annotations

import sys
import time
from binascii import b2a_base64

from .. import channel, stacks
from ..clients.connection import Network, network
from ..patching import stand_aside
from .clock import is_fake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Generator, Iterable, Iterator

    Answer = tuple[int, Iterable[tuple[Any, Any]], "bytes | None"]
    # Yields the work to do, which in an async client is awaited, and is sent its result.
    Plan = Generator[Callable[[], Any], Any, Any]

__tracebackhide__ = __unittest = True

_MAX_BODY = 8 << 20

_has_met_fault = False


class Asking(Network):
    # Whether a mock is known to be at work.
    is_mocked = False


class Call:
    """Each client has a subclass."""

    is_async = False

    def __init__(self, request: Any, ask: Callable[[], Any], is_mocked: bool) -> None:
        self.request, self.ask, self.is_mocked = request, ask, is_mocked

    def body(self) -> bytes | None:
        """The request's; None if it can be read only once."""
        raise NotImplementedError

    def read(self, response: Any) -> Answer:
        """Leaves the response as it is. Its body is None unless all of it is in memory."""
        raise NotImplementedError

    def fetch(self, port: int) -> Any:
        """Has the real client make the call, to that port of loopback."""
        raise NotImplementedError

    def drain(self, response: Any) -> Any:
        raise NotImplementedError

    def is_refusal(self, error: Exception) -> bool:
        return True

    def obstacle(self) -> str | None:
        return None

    def details(self) -> dict[str, object]:
        return {}


def run(call: Call) -> Any:
    if network():
        return call.ask()
    plan = _plan(call)
    work = next(plan)
    while True:
        try:
            try:
                result = work()
            except BaseException as error:
                work = plan.throw(error)
            else:
                work = plan.send(result)
        except StopIteration as stop:
            return stop.value
        except RuntimeError as error:
            # A mock that has run out of answers raises this, and a generator turns it into another.
            if isinstance(error.__cause__, StopIteration) and str(error) == "generator raised StopIteration":
                raise error.__cause__ from None
            raise


async def run_async(call: Call) -> Any:
    if network():
        return await call.ask()
    call.is_async = True
    plan = _plan(call)
    work = next(plan)
    while True:
        try:
            try:
                result = await work()
            except BaseException as error:
                work = plan.throw(error)
            else:
                work = plan.send(result)
        except StopIteration as stop:
            return stop.value


def _plan(call: Call) -> Plan:
    if _has_met_fault and (port := _tell(call, "about-to-ask").get("port")):
        return (yield from _fetch(call, port, None))
    asking = Asking()
    try:
        with asking:
            response = yield call.ask
    except Exception as error:
        if asking.was_used or not (call.is_mocked or asking.is_mocked) or not call.is_refusal(error):
            raise
        if not (port := _has_met_fault and _tell(call, "refused").get("port")):
            report(call.request, "its mock refuses it, or raises an error on purpose", isRefusal=True)
            raise
        response = None
    else:
        if response is None or asking.was_used or not (port := _hand_over(call, response, asking)):
            return response
    return (yield from _fetch(call, port, response))


def _hand_over(call: Call, response: Any, asking: Asking) -> int | None:
    try:
        status, headers, body = call.read(response)
        if body is None and not (call.is_mocked or asking.is_mocked):
            return None
        if body is None or not (_is_whole(body) and _is_whole(call.body())):
            why = "a mock answers it, and its body or its answer's is a stream, or over 8 MiB"
        elif call.is_async and is_fake("monotonic"):
            why = "a mock answers it while the event loop's clock is frozen"
        elif not (why := call.obstacle() or ""):
            texts = [part.decode("latin-1") if isinstance(part, bytes) else str(part) for h in headers for part in h]
            reply = _tell(call, "answered", status=int(status), headers=texts, body=_encoded(body))
            if "port" in reply:
                return int(reply["port"])
            why = reply.get("why", "a mock answers it inside the process")
    except Exception as error:
        if not (call.is_mocked or asking.is_mocked):
            return None
        why = f"a mock answers it in a way that the probe does not fit ({type(error).__name__})"
    report(call.request, why)
    return None


def _fetch(call: Call, port: int, mocks_own: Any) -> Plan:
    try:
        with Network(port):
            response = yield lambda: call.fetch(port)
    except BaseException as error:
        if _settle(call, port) or mocks_own is None or not isinstance(error, Exception):
            raise
        return mocks_own
    if _settle(call, port) or mocks_own is None:
        return response
    try:
        yield lambda: call.drain(response)
    except Exception:
        # A mock's answer need not be one that a real client can decode.
        pass
    return mocks_own


def _settle(call: Call, port: int) -> bool:
    global _has_met_fault
    reply = channel.ask({"mock": "over", "port": port}) or {}
    if "why" in reply:
        report(call.request, reply["why"])
    met_fault = bool(reply.get("metFault"))
    _has_met_fault |= met_fault
    return met_fault


def _tell(call: Call, what: str, **more: object) -> dict[str, Any]:
    try:
        body = call.body()
        if body is None or not _is_whole(body) or call.obstacle():
            return {}
        described = {
            "pid": channel.real.getpid(),
            "method": call.request.method,
            "url": str(call.request.url),
            "body": _encoded(body),
            "frames": stacks.frames(),
            "hasFakeClock": is_fake("monotonic", "time", "sleep"),
            "nowMs": time.time_ns() // 1_000_000,
            **call.details(),
        }
        return channel.ask({"mock": what, "call": described, **more}) or {}
    except Exception as error:
        stand_aside(_tell, error)
        return {}


def _is_whole(body: bytes | None) -> bool:
    return body is not None and len(body) <= _MAX_BODY


def _encoded(body: bytes) -> str:
    return b2a_base64(body, newline=False).decode()


def report(request: Any, why: str, **more: object) -> None:
    channel.emit("unswept", what=f"{request.method} {request.url}", why=why, frames=stacks.frames(), **more)


def bytes_of(body: object) -> bytes | None:
    if isinstance(body, str):
        return body.encode(errors="replace")
    return b"" if body is None else bytes(body) if isinstance(body, (bytes, bytearray)) else None


def callers(kind: type) -> Iterator[Any]:
    """The objects of a class whose methods are under way, the innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if "self" in frame.f_code.co_varnames + frame.f_code.co_freevars and isinstance(
            owner := frame.f_locals.get("self"), kind
        ):
            yield owner
        frame = frame.f_back
