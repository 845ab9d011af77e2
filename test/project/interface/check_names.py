"""Fails unless each public name in Doxygen's XML is described, and used by the given sources.

    check_names.py XML_FOLDER SOURCE...
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree


def is_described(element):
    parts = (element.find(tag) for tag in ("briefdescription", "detaileddescription"))
    return any("".join(part.itertext()).strip() for part in parts)


def public_names(folder):
    """Whether any overload of each name in a namespace is described, and the classes' members."""
    described = defaultdict(bool)
    members = set()
    for path in folder.glob("*waveprim*.xml"):
        compound = ElementTree.parse(path).find("compounddef")
        scope = compound.findtext("compoundname")
        if not scope.startswith("waveprim::") and scope != "waveprim" or scope.endswith("storage"):
            continue
        is_namespace = compound.get("kind") == "namespace"
        if not is_namespace:
            described[scope] |= is_described(compound)
        for member in compound.findall(".//memberdef[@prot='public']"):
            name = member.findtext("name")
            members.update(value.findtext("name") for value in member.findall("enumvalue"))
            if is_namespace:
                described[f"{scope}::{name}"] |= is_described(member)
            elif re.fullmatch(r"\w+", name):
                members.add(name)
    return described, members


def main():
    described, members = public_names(Path(sys.argv[1]))
    assert len(described) > 200 and len(members) > 60, "the reference is nearly empty"
    program = "".join(Path(source).read_text() for source in sys.argv[2:])
    spellings = [name.replace("waveprim", "wp") for name in described if "operator" not in name]
    problems = [f"{name} has no description" for name in described if not described[name]]
    problems += [
        f"{name} is not pinned"
        for name in spellings + sorted(members)
        if not re.search(rf"\b{name}\b", program)
    ]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
