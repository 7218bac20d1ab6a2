"""Makes each call of the first argument, a list of [name, url], and prints what boto3 made of the answer."""

import json
import sys
import uuid
from collections.abc import Callable
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError
from botocore.retries.standard import RetryContext, ThrottledRetryableChecker

ID = uuid.uuid4().hex
PUTS = {"t": [{"PutRequest": {"Item": {"id": {"S": ID}}}}]}
KEYS = {"t": {"Keys": [{"id": {"S": ID}}]}}

# Each has its service, and a call that gives true or an error's text if the answer says that its batch failed.
CALLS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "BatchWriteItem": ("dynamodb", lambda c: c.batch_write_item(RequestItems=PUTS)["UnprocessedItems"] == PUTS),
    "BatchGetItem": ("dynamodb", lambda c: c.batch_get_item(RequestItems=KEYS)["UnprocessedKeys"] == KEYS),
    "Kinesis": (
        "kinesis",
        lambda c: c.put_records(StreamName="s", Records=[{"Data": b"a", "PartitionKey": "k"}])["Records"][0],
    ),
    "Firehose": (
        "firehose",
        lambda c: c.put_record_batch(DeliveryStreamName="s", Records=[{"Data": b"a"}])["RequestResponses"][0],
    ),
    "EventBridge": ("events", lambda c: c.put_events(Entries=[{"Source": "a"}])["Entries"][0]),
    "STS": ("sts", lambda c: c.get_caller_identity()),
    "EC2": ("ec2", lambda c: c.describe_regions()),
    "GetObject": ("s3", lambda c: c.get_object(Bucket="bucket", Key="k")),
    "CopyObject": ("s3", lambda c: c.copy_object(Bucket="bucket", Key="k", CopySource="bucket/j")),
    "Lambda": ("lambda", lambda c: c.get_function(FunctionName="f")),
    "Route 53": ("route53", lambda c: c.list_hosted_zones()),
}


def outcome(name: str, url: str) -> str:
    service, call = CALLS[name]
    config = Config(retries={"mode": "standard", "total_max_attempts": 1})
    try:
        return f"answered: {call(boto3.client(service, endpoint_url=url, config=config))}"
    except ClientError as error:
        is_throttle = ThrottledRetryableChecker().is_retryable(RetryContext(1, parsed_response=error.response))
        found = error.response["Error"]
        return f"{'throttle ' if is_throttle else ''}{found['Code']}: {found['Message']}"
    except Exception as error:  # The stand-in's own answers mean nothing.
        return f"unexpected: {error}"


print(json.dumps([outcome(name, url) for name, url in json.loads(sys.argv[1])]))
