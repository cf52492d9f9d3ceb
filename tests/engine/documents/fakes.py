"""Stand-ins for the text engine."""

import re

from lxml import etree

from tunegate.engine.documents import open_document


def same(text):
    return text


def shout(text):
    return re.sub(r"(<[^>]*>|&\w+;|%\w)|[^<&%]+", lambda match: match[1] or match[0].upper(), text)


def swap(text):
    """Reverses the order of sibling elements, and leaves the text between them in place."""
    root = etree.fromstring(f"<r>{text}</r>")
    for parent in list(root.iter()):
        children = list(parent)
        tails = [child.tail for child in children]
        parent[:] = children[::-1]
        for child, tail in zip(parent, tails, strict=True):
            child.tail = tail
    return etree.tostring(root, encoding="unicode")[3:-4]


def translated(name, content, translate=shout, target="fr"):
    document = open_document(name, content, "en", target)
    translations = [translate(text) for text in document.texts]
    result = document.assemble(translations)
    assert document.assemble(translations) == result
    return result
