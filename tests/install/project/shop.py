from urllib.request import urlopen


def order(api: str) -> int:
    try:
        return urlopen(f"{api}/orders", b"{}", timeout=30).status
    except OSError:
        return urlopen(f"{api}/orders", b"{}", timeout=30).status
