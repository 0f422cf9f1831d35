"""Makes the calls in calls.json through each generated module, against a server on this machine."""

import base64
import importlib
import json
import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import boto3  # type: ignore[import-untyped]
import botocore.config  # type: ignore[import-untyped]

requests: list[None] = []


def decoded(value: dict[str, Any]) -> Any:
    if "B" in value:
        return base64.b64decode(value["B"])
    number = value.get("N", value.get("double", value.get("bigint")))
    return value if number is None else Decimal(number)


def encoded(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) and abs(value) < 2**53 else {"N": format(value, "f")}
    return {"B": base64.b64encode(bytes(value)).decode()}


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def answer(table: Any, call: dict[str, Any], cursor: str | None) -> Any:
    options = {snake_case(name): value for name, value in call["options"].items()}
    if options.get("cursor") == "last":
        options["cursor"] = cursor
    result = getattr(table, snake_case(call["method"]))(call["item"], **options)
    return result._asdict() if call["method"] == "page" else result


def answers(case: dict[str, Any]) -> list[Any]:
    module = importlib.import_module(case["module"])
    module.check()
    dynamodb = boto3.resource(
        "dynamodb",
        endpoint_url=sys.argv[1],
        region_name="us-east-1",
        aws_access_key_id="none",
        aws_secret_access_key="none",
        config=botocore.config.Config(max_pool_connections=module.CONNECTIONS),
    )
    dynamodb.meta.client.meta.events.register("before-send.dynamodb", lambda **_: requests.append(None))
    try:
        table = module.ShardedTable(dynamodb.Table(case["table"]), case["name"], case.get("hotKeys"))
    except (ValueError, TypeError) as error:
        return [{"error": str(error)}]
    of_case: list[Any] = []
    cursor = None
    for call in case["calls"]:
        requests.clear()
        try:
            result = answer(table, call, cursor)
            of_case.append({"result": result, "requests": len(requests)})
            cursor = result["cursor"] if call["method"] == "page" else cursor
        except (ValueError, TypeError) as error:
            of_case.append({"error": str(error)})
    return of_case


cases = json.loads(Path("calls.json").read_text(encoding="utf-8"), object_hook=decoded)
print(json.dumps([answers(case) for case in cases], default=encoded))
