import app


def test_stripe() -> None:
    order = app.fresh()
    assert app.charge(order) == order


def test_s3() -> None:
    app.upload(f"report-{app.fresh()[:8]}")


def test_graphql() -> None:
    note = app.fresh()
    assert app.add_note(note) == note


def test_grpc() -> None:
    text = app.fresh()
    assert app.echo(text) == [text, "end"]
