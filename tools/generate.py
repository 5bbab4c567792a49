"""Writes the report's schema, and the lists of the man pages, from the tables in src.

Usage: generate.py BUILD [ROOT]. It rewrites the files under ROOT, which is by default this
checkout, and prints the names of those that changed.
"""
import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The records that a report has in several places, each with the path of one of them.
DEFINITIONS = {"row": "results", "figure": "summary", "comparison": "comparisons",
               "watch": "watch", "time": "watch.time"}
# A finding is listed under the first of these occasions that it has, or else with comparisons.
FINDING_LISTS = {"PROBE": "the machine", "EXEC": "the machine", "PINNING": "the machine",
                 "WATCH": "a watch", "RUN": "a run", "PLAN": "a run", "TUNE": "a run",
                 "TRACE": "a trace"}
PLACE = re.compile(r"^(; begin ([^:\n]+):[^\n]*\n).*?^; end$", re.M | re.S)


def record_at(record: Json, path: str) -> Json:
    """For a list, the record of its items."""
    for key in path.split("."):
        member = record["fields"][key]["type"]
        record = member.get("item", member)
    return record


def of_types(names: list[str]) -> Json:
    return {"type": names if len(names) > 1 else names[0]}


def type_schema(kind: Json, shared: dict[str, Json]) -> Json:
    for name, record in shared.items():
        if kind == record:
            return {"$ref": f"#/definitions/{name}"}
    if "fields" in kind:
        return record_schema(kind, shared)
    schema = {"type": kind["json_type"]}
    if "item" in kind:
        schema["items"] = type_schema(kind["item"], shared)
    if kind["is_interval"]:
        schema.update(minItems=2, maxItems=2)
    return schema


def field_schema(field: Json, shared: dict[str, Json]) -> Json:
    schema = {"description": field["description"], **type_schema(field["type"], shared)}
    if field["words"]:
        del schema["type"]
        return {**schema, "enum": field["words"] + [None] * field["is_nullable"]}
    if field["items"]:
        key = "items" if schema["type"] == "array" else "additionalProperties"
        schema[key] = of_types(field["items"].split())
    if field["is_integer"]:
        schema["type"] = "integer"
    if field["is_nullable"]:
        schema["type"] = [schema["type"], "null"]
    return schema


def record_schema(record: Json, shared: dict[str, Json]) -> Json:
    fields = record["fields"]
    required = [key for key, field in fields.items() if field["is_required"]]
    return {"type": "object", **({"required": required} if required else {}),
            "properties": {key: field_schema(field, shared) for key, field in fields.items()}}


def add_row_rules(row: Json, tables: Json) -> None:
    counters = {key: counter["description"] for key, counter in tables["counters"].items()}
    for name, descriptions in (("counters", counters), ("details", tables["details"])):
        field = row["properties"][name]
        field["properties"] = {key: {"description": text, **field["additionalProperties"]}
                               for key, text in descriptions.items()}
    row.update({"if": {"properties": {"status": {"const": "ok"}}},
                "then": {"properties": {"samples": {"minItems": 1}}},
                "else": {"required": ["reason"]}})


def report_schema(tables: Json) -> Json:
    shared = {name: record_at(tables["report"], path) for name, path in DEFINITIONS.items()}
    schema: Json = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "./dev generate writes this file from the .def files of src/report.",
        "title": f"tbench report, format version {tables['format_version']}",
        "description": "Readers ignore keys that they do not know. "
                       "A fact that is not known is null.",
        **record_schema(tables["report"], shared),
        "definitions": {name: record_schema(record, shared) for name, record in shared.items()},
    }
    for key in ("format", "format_version"):
        schema["properties"][key]["const"] = tables[key]
    schema["properties"]["created"]["format"] = "date-time"
    add_row_rules(schema["definitions"]["row"], tables)
    return schema


def schema_text(value: Any, indent: str = "", has_keys: bool = False) -> str:
    """JSON in which a key that has no keys of its own takes one line."""
    flat = json.dumps(value, ensure_ascii=False)
    if not has_keys and '"properties": ' not in flat:
        return flat
    inner = indent + "  "
    members = (f'{inner}"{key}": {schema_text(member, inner, key == "properties")}'
               for key, member in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def escaped(text: str) -> str:
    """scdoc takes an underscore inside a word as it is."""
    return re.sub(r"[\\*]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def marked_up(text: str, metavar: str = "") -> str:
    """Options and man pages are bold, and the names in `metavar` are underlined."""
    text = re.sub(r"(?<![\w-])(--[a-z-]+|tbench-\w+(?=\(\d\)))", r"*\1*", escaped(text))
    for name in set(re.findall(r"[A-Z]+", metavar)):
        text = re.sub(rf"\b{name}\b", f"_{name}_", text)
    return text


def entry(term: str, text: str) -> str:
    # scdoc would take a line that starts with "- " or ". " for the item of a list.
    glued = re.sub(r" (?=[-.] )", "\0", text)
    lines = textwrap.wrap(glued, 79, break_long_words=False, break_on_hyphens=False)
    return term + "\n" + "".join(f"\t{line}\n" for line in lines).replace("\0", " ")


def one_of(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def field_entry(key: str, field: Json) -> str:
    words = f" It is {one_of(field['words'])}." if field["words"] else ""
    return entry(f"*{key}*", marked_up(field["description"] + words))


def counter_entry(key: str, counter: Json) -> str:
    column = f" ({counter['heading']})" if counter["heading"] else ""
    summary = (" The maximum over the rounds." if counter["is_maximum"]
               else " The sum over the rounds." if counter["is_sum"] else "")
    return entry(f"*{key}*{column}", marked_up(counter["description"] + summary))


def list_of_finding(finding: Json) -> str:
    occasions = finding["occasions"].split(" | ")
    return "findings of " + next(
        (name for occasion, name in FINDING_LISTS.items() if occasion in occasions), "a comparison")


def list_of_option(option: Json) -> str:
    commands = option["commands"]
    if len(commands) == 1 or commands == ["run", "tune"]:
        return "options of " + " and ".join(commands)
    return "shared options"


def option_entry(option: Json, commands: list[str]) -> str:
    metavar = option["metavar"] or ""
    term = ", ".join(f"*{name}*" for name in (option["alias"], option["name"]) if name)
    if metavar:
        term += " " + marked_up(metavar, metavar) + "..." * option["repeats"]
    others = [name for name in commands if name not in option["commands"]]
    if list_of_option(option) == "shared options" and others:
        is_for_most = len(others) < len(option["commands"])
        term += (f" (not {one_of(others)})" if is_for_most
                 else f" ({', '.join(option['commands'])})")
    choices = option["choices"] and f"Choose from: {', '.join(option['choices'])}."
    sentences = [option["help"][0].upper() + option["help"][1:] + ".", choices, option["more"]]
    return entry(term, marked_up(" ".join(filter(None, sentences)), metavar))


def manual_lists(tables: Json) -> dict[str, list[str]]:
    lists = defaultdict(list)
    records = {path: record_at(tables["report"], path)
               for path in ("results", "comparisons", "tuning")}
    for name, record in {"the report": tables["report"], **records}.items():
        lists[f"fields of {name}"] = [field_entry(*item) for item in record["fields"].items()]
    lists["counters"] = [counter_entry(*item) for item in sorted(tables["counters"].items())]
    lists["details"] = [entry(f"*{key}*", marked_up(text))
                        for key, text in sorted(tables["details"].items())]
    for finding in tables["findings"]:
        lists[list_of_finding(finding)].append(
            entry(f"*{finding['id']}*", marked_up(finding["description"])))
    commands = max((option["commands"] for option in tables["options"]), key=len)  # of --help
    for option in tables["options"]:
        lists[list_of_option(option)].append(option_entry(option, commands))
    return dict(lists)


def filled_pages(folder: Path, lists: dict[str, list[str]]) -> dict[Path, str]:
    """Each list goes between a line "; begin NAME: ..." and the next "; end"."""
    pages = {path: path.read_text("utf-8") for path in sorted(folder.glob("*.scd"))}
    places = {found[2] for text in pages.values() for found in PLACE.finditer(text)}
    for name in sorted(places ^ set(lists)):
        remedy = "remove its" if name in places else "add its"
        sys.exit(f'error: the man pages and the tables disagree on the list "{name}"\n'
                 f'  fix: {remedy} lines "; begin {name}:" and "; end" in {folder}')
    return {path: PLACE.sub(lambda found: found[1] + "\n".join(lists[found[2]]) + "; end", text)
            for path, text in pages.items()}


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    tables = json.loads(subprocess.check_output([Path(sys.argv[1]) / "tools/tables"]))
    root = Path(sys.argv[2]) if len(sys.argv) == 3 else Path(__file__).resolve().parents[1]
    files = {root / "data/report.schema.json": schema_text(report_schema(tables)) + "\n",
             **filled_pages(root / "man", manual_lists(tables))}
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
            print(path.relative_to(root))


if __name__ == "__main__":
    main()
