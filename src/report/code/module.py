"""Writes and reads sharded DynamoDB keys, as `hotshard code` laid them out. Python 3.10 or later.

    dynamodb = boto3.resource("dynamodb", config=botocore.config.Config(max_pool_connections=CONNECTIONS))
    table = ShardedTable(dynamodb.Table(DEPLOYED_NAME), NAME_IN_TABLES)
    table.put(item)
    table.get(key)
    table.update(key, {"total": 12})
    table.delete(key)
    items, cursor = table.page(partition_key, limit=20, descending=True, cursor=cursor)

Keys go in and come out without their suffixes. Where a Shard has a `field` and no `source`, pass
that field's value as `fields={field: value}`: a put needs it, and a read without it asks every shard.
Where a Shard has `only`, name your hot keys with `ShardedTable(..., hot_keys={attribute: [key, ...]})`.
"""

import base64
import hashlib
import heapq
import itertools
import json
import math
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple, SupportsBytes

Item = dict[str, Any]
Fields = Mapping[str, Any] | None
SortTest = tuple[Literal["<", "<=", ">", ">=", "begins_with"], Any] | tuple[Literal["between"], Any, Any]
# An item as it is stored, after the position of its shard among those that a query asks.
_Found = tuple[int, Item]

# No number in DynamoDB has an exponent beyond this.
_MOST_EXPONENT = 130


@dataclass(frozen=True)
class Shard:
    """The suffix on one attribute."""

    attribute: str
    function: Literal["random", "hash", "modulo", "code-points", "value"]
    count: int  # 0 where the value itself is the suffix
    first: int
    separator: str
    only: tuple[str, ...] | None = None  # if given, only keys like these and `hot_keys` take a suffix; `*` is any text
    hot_keys: tuple[str, ...] | None = ()  # the default for those that you give; None where you must give them
    field: str | None = None  # the name of the value that it is computed from
    source: tuple[str, str, str] | None = None  # the attribute that holds that value, and the text around it
    short_pages: bool = False  # each shard is asked for twice its share of a limit at a time
    vectors: tuple[tuple[str, int], ...] = ()  # values, and the suffixes that the simulation gave them

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        patterns = ("*",) if self.only is None else self.only + (self.hot_keys or ())
        return re.compile("|".join(".*".join(map(re.escape, it.split("*"))) for it in patterns), re.DOTALL)

    def value_in(self, item: Item, fields: Fields) -> bytes | None:
        if fields and self.field and self.field in fields:
            return _bytes(fields[self.field])
        if self.source is None or (whole := _bytes(item.get(self.source[0]))) is None:
            return None
        before, after = self.source[1].encode(), self.source[2].encode()
        fits = whole.startswith(before) and whole[len(before) :].endswith(after)
        return whole[len(before) : len(whole) - len(after)] if fits else None

    def suffix_of(self, value: bytes) -> int:
        if self.function == "hash":
            number = int.from_bytes(hashlib.md5(value, usedforsecurity=False).digest()[:8], "big")
        elif self.function == "code-points":
            number = math.prod(map(ord, value.decode()))
        elif re.fullmatch(b"-?[0-9]+", value):
            number = int(value)
        else:
            raise ValueError(f"the suffix of {self.attribute!r} needs {self.field!r} to be a whole number")
        return self.first + number % self.count

    def key_for(self, key: str, value: bytes | None) -> str:
        """The key to write to."""
        if not self._applies_to(key):
            return key
        if self.function == "random":
            return f"{key}{self.separator}{self.first + random.randrange(self.count)}"
        if value is None:
            raise ValueError(f"the suffix of {self.attribute!r} needs {self.field!r}, as a string, number or binary")
        return f"{key}{self.separator}{self.suffix_of(value) if self.count else value.decode()}"

    def keys_to_read(self, key: str, value: bytes | None) -> list[str]:
        """One key where the suffix can be worked out, and otherwise every shard's."""
        if not self._applies_to(key) or not self.count or value is not None:
            return [self.key_for(key, value)]
        return [f"{key}{self.separator}{self.first + shard}" for shard in range(self.count)]

    def unsharded(self, stored: str, value: bytes | None) -> str:
        """A stored key without its suffix, where the two can be told apart."""
        if not self.count:
            key = stored if value is None else stored.removesuffix(self.separator + value.decode(errors="replace"))
        elif self.separator.strip("0123456789"):
            key, _, suffix = stored.rpartition(self.separator)
            if not re.fullmatch("0|[1-9][0-9]*", suffix) or not 0 <= int(suffix) - self.first < self.count:
                return stored
        else:
            return stored
        return key if key and self._pattern.fullmatch(key) else stored

    def _applies_to(self, key: object) -> bool:
        """Raises for a key that a suffix would disguise, or that is a shard of another."""
        if not isinstance(key, str) or not key:
            raise ValueError(f"{self.attribute!r} must be a string that is not empty; leave it out if it has no value")
        if self._pattern.fullmatch(key):
            return True
        if self.unsharded(key, None) != key:
            raise ValueError(f"this {self.attribute!r} is also a shard of a hot key; make it a hot key too")
        return False


@dataclass(frozen=True)
class Layout:
    """One table's suffixes, and the partition key and sort key of the table (None) and of each index."""

    shards: tuple[Shard, ...]
    keys: Mapping[str | None, tuple[tuple[str, ...], tuple[str, ...]]]


TABLES: dict[str, Layout] = {}

# Every shard is asked at once. With a smaller `max_pool_connections`, boto3 connects afresh for each read.
CONNECTIONS = max([10, *(shard.count for layout in TABLES.values() for shard in layout.shards)])


class Page(NamedTuple):
    items: list[Item]
    cursor: str | None  # None once a page is not full


class ShardedTable:
    def __init__(self, table: Any, name: str, hot_keys: Mapping[str, Sequence[str]] | None = None) -> None:
        """`table` is a boto3 Table, and `name` its entry in TABLES. All its users need the same `hot_keys`."""
        # A Table may not be shared between threads, but its client may.
        self._client, self._table_name, self._keys = table.meta.client, table.name, TABLES[name].keys
        given = dict(hot_keys or {})
        self._shards = []
        for shard in TABLES[name].shards:
            if shard.only is not None and shard.attribute in given:
                shard = replace(shard, hot_keys=_names(given.pop(shard.attribute)))
            if shard.hot_keys is None:
                raise ValueError(f"name the keys to shard: hot_keys={{{shard.attribute!r}: [...]}}")
            self._shards.append(shard)
        if given:
            raise ValueError(f"{list(given)} can have no hot keys: only a Shard with `only` takes them")

    def stored(self, item: Item, fields: Fields = None) -> Item:
        """Attributes with their suffixes, for a batch or a transaction."""
        return self._suffixed(item, item, fields)

    def stored_key(self, key: Item, fields: Fields = None) -> Item | None:
        """An item's key with its suffix. If that takes a search, it is None where there is no such item."""
        return next(iter(self._stored_keys(key, fields)), None)

    def put(self, item: Item, fields: Fields = None) -> None:
        """Under a random suffix on the table's key, a second put of one key may store a second item."""
        self._client.put_item(TableName=self._table_name, Item=self.stored(item, fields))

    def get(self, key: Item, fields: Fields = None, consistent: bool = False) -> Item | None:
        items = self._get_all(self._keys_to_read(key, fields), consistent)
        return self._unsharded(items[0], key, fields) if items else None

    def update(
        self,
        key: Item,
        values: Item | None = None,
        *,
        add: Item | None = None,
        remove: Sequence[str] = (),
        must_exist: bool = False,
        fields: Fields = None,
    ) -> Item | None:
        """Sets `values`, and returns the new item. One that is not there is created or, with `must_exist`, is None."""
        values, add, remove = values or {}, add or {}, _names(remove)
        if not (values or add or remove):
            raise ValueError("the update changes nothing")
        whole, target = key | values, self.stored_key(key, fields)
        if target is None and must_exist:
            return None
        target = target or self._suffixed(key, whole, fields)
        for shard in self._shards:
            if shard.source is None or shard.attribute in remove:
                continue
            attribute, source = shard.attribute, shard.source[0]
            if source in add or (source in values and attribute not in whole):
                raise ValueError(f"{source!r} decides the suffix of {attribute!r}: set both, or remove {attribute!r}")
            is_movable = source in values and attribute in key
            if is_movable and shard.key_for(key[attribute], shard.value_in(values, None)) != target[attribute]:
                raise ValueError(f"this {source!r} would move the item to another shard: put it there, and delete it")

        names: dict[str, str] = {}
        operands: Item = {}

        def action(form: str, name: str, *value: Any) -> str:
            number = len(names)
            names[f"#{number}"] = name
            operands.update((f":{number}", it) for it in value)
            return form.format(number)

        clauses = {
            "SET": [action("#{0} = :{0}", *pair) for pair in self._suffixed(values, whole, fields).items()],
            "ADD": [action("#{0} :{0}", *pair) for pair in add.items()],
            "REMOVE": [action("#{0}", name) for name in remove],
        }
        request = {
            "UpdateExpression": " ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts),
            "ConditionExpression": must_exist and action("attribute_exists(#{0})", next(iter(key))),
            "ExpressionAttributeNames": names,
            "ExpressionAttributeValues": operands,
        }
        try:
            answer = self._client.update_item(
                TableName=self._table_name, Key=target, ReturnValues="ALL_NEW", **_given(request)
            )
        except self._client.exceptions.ConditionalCheckFailedException:
            return None
        return self._unsharded(answer["Attributes"], key, fields)

    def delete(self, key: Item, fields: Fields = None) -> None:
        """Deletes every copy that a random suffix has left."""
        _at_once(
            lambda it: self._client.delete_item(TableName=self._table_name, Key=it), self._stored_keys(key, fields)
        )

    def query(
        self,
        key: Item,
        *,
        index: str | None = None,
        sort: SortTest | None = None,
        limit: int | None = None,
        page_size: int | None = None,
        descending: bool = False,
        consistent: bool = False,
        fields: Fields = None,
    ) -> list[Item]:
        """The first `limit` items of all shards, in order. `key` has the attributes that must be equal."""
        found = self._query(key, index, sort, descending, consistent, fields).read(limit, page_size, [])
        return [self._unsharded(item, key, fields) for _, item in found]

    def page(
        self,
        key: Item,
        *,
        limit: int,
        cursor: str | None = None,
        index: str | None = None,
        sort: SortTest | None = None,
        page_size: int | None = None,
        descending: bool = False,
        consistent: bool = False,
        fields: Fields = None,
    ) -> Page:
        """As `query`, from where the page that gave `cursor` ended."""
        query = self._query(key, index, sort, descending, consistent, fields)
        marks = [] if cursor is None else query.marks_in(cursor)
        found = query.read(limit, page_size, marks)
        items = [self._unsharded(item, key, fields) for _, item in found]
        return Page(items, query.cursor_after(marks + found) if found and len(found) == limit else None)

    def _query(
        self, key: Item, index: str | None, sort: SortTest | None, descending: bool, consistent: bool, fields: Fields
    ) -> "_Query":
        partition_key, sort_key = self._keys[index]
        equal = [name for name in partition_key + sort_key if name in key]
        order = [name for name in sort_key if name not in key]
        if len(equal) < len(key) or any(name not in key for name in partition_key):
            raise ValueError(f"the key must have {partition_key}, and nothing else but {sort_key}")
        if sort and not order:
            raise ValueError("there is no sort key left for `sort` to test")
        tests = [f"#k{n} = :k{n}" for n in range(len(equal))]
        names, bounds = {f"#k{n}": name for n, name in enumerate(equal)}, {}
        if sort:
            spelt = {"begins_with": "begins_with(#s, :s0)", "between": "#s BETWEEN :s0 AND :s1"}
            tests.append(spelt.get(sort[0], f"#s {sort[0]} :s0"))
            names["#s"], bounds = order[0], {f":s{n}": bound for n, bound in enumerate(sort[1:])}

        def ask(stored: Item, size: int | None, start: Item | None) -> Any:
            return self._client.query(
                TableName=self._table_name,
                KeyConditionExpression=" AND ".join(tests),
                ExpressionAttributeNames=names,
                ExpressionAttributeValues={f":k{n}": stored[name] for n, name in enumerate(equal)} | bounds,
                ScanIndexForward=not descending,
                **_given({"IndexName": index, "ConsistentRead": consistent, "Limit": size, "ExclusiveStartKey": start}),
            )

        keys = self._keys_to_read(key, fields)
        asked = [index, int(descending), len(keys), *(keys[0][name] for name in equal), *(sort or ())]
        return _Query(
            ask=ask,
            keys=keys,
            order=order,
            place=order + [name for name in itertools.chain(*self._keys[None]) if name not in equal + order],
            descending=descending,
            short_pages=any(shard.short_pages and shard.attribute in key for shard in self._shards),
            digest=hashlib.md5(b"\0".join(_bytes(it) or b"" for it in asked), usedforsecurity=False).hexdigest()[:8],
        )

    def _suffixed(self, attributes: Item, whole: Item, fields: Fields) -> Item:
        shards = [shard for shard in self._shards if shard.attribute in attributes]
        return attributes | {s.attribute: s.key_for(attributes[s.attribute], s.value_in(whole, fields)) for s in shards}

    def _unsharded(self, item: Item, key: Item, fields: Fields) -> Item:
        shards = [shard for shard in self._shards if shard.attribute in item]
        return item | {
            s.attribute: key.get(s.attribute) or s.unsharded(item[s.attribute], s.value_in(item, fields))
            for s in shards
        }

    def _keys_to_read(self, key: Item, fields: Fields) -> list[Item]:
        keys = [key]
        for shard in self._shards:
            if shard.attribute in key:
                choices = shard.keys_to_read(key[shard.attribute], shard.value_in(key, fields))
                keys = [other | {shard.attribute: choice} for other in keys for choice in choices]
        return keys

    def _stored_keys(self, key: Item, fields: Fields) -> list[Item]:
        keys = self._keys_to_read(key, fields)
        return keys if len(keys) == 1 else [{name: item[name] for name in key} for item in self._get_all(keys, True)]

    def _get_all(self, keys: list[Item], consistent: bool) -> list[Item]:
        def ask(stored: Item) -> Any:
            return self._client.get_item(TableName=self._table_name, Key=stored, ConsistentRead=consistent)

        return [answer["Item"] for answer in _at_once(ask, keys) if "Item" in answer]


@dataclass(frozen=True)
class _Query:
    """One query of several shards.

    A cursor holds marks: for each of the last two sort keys that were returned, each shard's last item with it. Such a
    shard goes on after its own mark, so no tie is lost. Any other has no item with either, and goes on from the first.
    """

    ask: Callable[[Item, int | None, Item | None], Any]
    keys: list[Item]  # one for each shard
    order: list[str]  # the attributes that the merge sorts by
    place: list[str]  # those, and the rest of what tells an item from the others of its shard
    descending: bool
    short_pages: bool
    digest: str  # tells this query's cursors from another's

    def read(self, limit: int | None, page_size: int | None, marks: list[_Found]) -> list[_Found]:
        size = page_size or (min(limit, math.ceil(2 * limit / len(self.keys))) if limit and self.short_pages else limit)
        earlier = marks[0][1] if marks and self._rank(marks[0]) != self._rank(marks[-1]) else None
        own_marks = dict(marks)

        def pages(shard: int) -> Iterator[list[Item]]:
            mark = own_marks.get(shard, earlier)
            start = None if mark is None else mark | self.keys[shard]
            while True:
                page = self.ask(self.keys[shard], size, start)
                yield page["Items"]
                if not (start := page.get("LastEvaluatedKey")):
                    return

        def begin(shard: int) -> Iterator[_Found]:
            """With a limit, a shard's next page is asked for only once its last has been used."""
            rest = pages(shard)
            ready = list(rest) if limit is None else [next(rest)]
            return ((shard, item) for page in itertools.chain(ready, rest) for item in page)

        def is_passed(found: _Found) -> bool:
            """Such an item was written since the last page, and would now be out of order."""
            rank, last = self._rank(found), self._rank(marks[-1])
            return rank > last if self.descending else rank < last

        merged = heapq.merge(*_at_once(begin, range(len(self.keys))), key=self._rank, reverse=self.descending)
        return list(itertools.islice(itertools.dropwhile(is_passed, merged) if marks else merged, limit))

    def cursor_after(self, returned: list[_Found]) -> str:
        ties = [dict(tied) for _, tied in itertools.groupby(returned, self._rank)][-2:]
        marks = [[shard, *(_tagged(item[name]) for name in self.place)] for it in ties for shard, item in it.items()]
        text = json.dumps([self.digest, *marks], ensure_ascii=False, separators=(",", ":"))
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    def marks_in(self, cursor: str) -> list[_Found]:
        try:
            digest, *marks = json.loads(base64.urlsafe_b64decode(cursor + "=="))
            if digest == self.digest and marks:
                return [(int(at), dict(zip(self.place, map(_untagged, rest), strict=True))) for at, *rest in marks]
        except (ValueError, TypeError, LookupError, ArithmeticError):
            pass
        raise ValueError("the cursor is not from this query")

    def _rank(self, found: _Found) -> list[Any]:
        """Python orders text by code point, which is DynamoDB's order of UTF-8 bytes."""
        return [it if isinstance(it := found[1][name], (str, int, Decimal)) else bytes(it) for name in self.order]


def check() -> None:
    """Raises unless each computed suffix is the one that the simulation gave."""
    for shard in (shard for layout in TABLES.values() for shard in layout.shards):
        for value, suffix in shard.vectors:
            if shard.suffix_of(value.encode()) != suffix:
                raise AssertionError(f"the suffix of {shard.attribute!r} for {value!r} should be {suffix}")


def _at_once(ask: Callable[[Any], Any], subjects: Sequence[Any]) -> list[Any]:
    if len(subjects) <= 1:
        return [ask(subject) for subject in subjects]
    with ThreadPoolExecutor(len(subjects)) as pool:
        return list(pool.map(ask, subjects))


def _bytes(value: object) -> bytes | None:
    """What a suffix is computed from; None for what cannot be a key. A number has the form that DynamoDB returns."""
    if isinstance(value, str):
        return value.encode()
    if not isinstance(value, (int, Decimal)):
        return bytes(value) if isinstance(value, (bytes, bytearray, SupportsBytes)) else None
    if isinstance(value, bool) or not (number := Decimal(value)).is_finite():
        return None
    if not number or abs(number.adjusted()) > _MOST_EXPONENT:
        return None if number else b"0"
    whole, _, fraction = format(number, "f").partition(".")
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".").encode()


def _tagged(value: Any) -> str:
    if isinstance(value, (str, int, Decimal)):
        return ("S" if isinstance(value, str) else "N") + (_bytes(value) or b"").decode()
    return "B" + base64.b64encode(bytes(value)).decode()


def _untagged(text: str) -> Any:
    readers: dict[str, Callable[[str], Any]] = {"S": str, "N": Decimal, "B": base64.b64decode}
    return readers[text[0]](text[1:])


def _given(request: Item) -> Item:
    return {name: value for name, value in request.items() if value}


def _names(names: Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str):
        raise TypeError(f"give a list, such as [{names!r}]")
    return tuple(names)
