"""Follows the links of Markdown pages."""
import re
from urllib.parse import unquote


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def broken_links(root, pages):
    """The links that lead to no file under the root, or to no heading."""
    broken = []
    for page in pages:
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            path, _, anchor = unquote(link).partition("#")
            target = (page.parent / (path or page.name)).resolve()
            if (not target.exists() or not target.is_relative_to(root.resolve())
                    or anchor and target.suffix == ".md" and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(root)}: {link}")
    return broken
