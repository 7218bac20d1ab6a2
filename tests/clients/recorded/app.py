"""Calls four APIs with their real clients. Ids, times, signatures and boundaries differ in each run."""

import io
import os
import time
import uuid

import boto3
import grpc
import httpx
import stripe
from boto3.s3.transfer import TransferConfig

API = os.environ["API"]
PART = 5 * 1024 * 1024


def charge(order: str) -> str:
    client = stripe.StripeClient("sk_test_4eC39HqLyjWDarjtT1", base_addresses={"api": API})
    params = {"amount": 500, "currency": "eur", "metadata": {"order": order, "at": int(time.time())}}
    payment = client.v1.payment_intents.create(params)
    return client.v1.payment_intents.retrieve(payment.id).metadata["order"]


def upload(key: str) -> None:
    s3 = boto3.client("s3", endpoint_url=API)
    config = TransferConfig(multipart_threshold=PART, multipart_chunksize=PART, use_threads=False)
    s3.upload_fileobj(io.BytesIO(bytes(range(256)) * (PART // 256 + 1)), "bucket", key, Config=config)


def add_note(note: str) -> str:
    query = "mutation Add($id: ID!) { add(id: $id) { id } }"
    httpx.post(f"{API}/files", files={"file": ("a.bin", b"\xff\x00")}, data={"note": note}).raise_for_status()
    return httpx.post(f"{API}/graphql", json={"query": query, "variables": {"id": note}}).json()["data"]["id"]


def echo(text: str) -> list[str]:
    with grpc.insecure_channel(os.environ["GRPC"]) as channel:
        return [reply.decode() for reply in channel.unary_stream("/shop.Cart/Add")(text.encode(), timeout=20)]


def fresh() -> str:
    return str(uuid.uuid4())
