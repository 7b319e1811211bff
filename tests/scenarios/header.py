"""What <tickwire/client.h> offers, and what a binding lacks of it."""

import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[2]
HEADERS = ("client_lib/include/tickwire/client.h", "protocol/include/tickwire/cause.h")
TEXT = re.sub(r"/\*.*?\*/", "", "".join((ROOT / path).read_text() for path in HEADERS), flags=re.S)


def body_of(name):
    return re.search(rf"\b{name} {{(.*?)}}", TEXT, re.S)[1]


def fields_of(struct):
    return set(re.findall(r"(\w+)[,;]", body_of(struct))) - {"reserved"}


def values_of(enum, prefix):
    return {name.lower() for name in re.findall(rf"\b{prefix}(\w+)", body_of(enum))}


def offered():
    """Every function by its name, and all else as GROUP.NAME."""
    groups = {
        "options": fields_of("tw_client_options") | values_of("tw_mode", "TW_"),
        "status": fields_of("tw_client_status"),
        "state": values_of("tw_client_state", "TW_") - {"connecting"},
        "change": values_of("tw_change_kind", "TW_"),
        "cause": values_of("tw_cause", "TW_CAUSE_"),
    }
    return functions() | {f"{group}.{name}" for group, names in groups.items() for name in names}


def functions():
    return set(re.findall(r"TW_API [\w *]*?(tw_\w+)\(", TEXT))


def functions_called(binding):
    sources = "".join(path.read_text() for glob in binding["sources"] for path in ROOT.glob(glob))
    return {name for name in functions() if re.search(binding["call"].replace("{}", name), sources)}


def check_binding(binding, seen):
    """`seen` is what the scenarios saw the driver do."""
    has, left_out = seen | functions_called(binding), set(binding["left_out"])
    missing = offered() - has - left_out
    assert not missing, f"the binding or the scenarios lack {', '.join(sorted(missing))}"
    stale = left_out - (offered() - has)
    assert not stale, f"left_out should not list {', '.join(sorted(stale))}"
