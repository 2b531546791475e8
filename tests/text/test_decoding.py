import pytest
from hypothesis import given
from hypothesis import strategies as st

from contextcap.text.decoding import BinaryFile, decode

SAVED_AS = [
    ("", "utf-8"),
    ("\ufeff", "utf-8"),
    ("\ufeff", "utf-16-le"),
    ("\ufeff", "utf-16-be"),
    ("\ufeff", "utf-32-le"),
    ("\ufeff", "utf-32-be"),
]


@pytest.mark.parametrize(("bom", "encoding"), SAVED_AS)
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_text_is_read_and_saved_again_as_it_was(bom, encoding, text):
    data = (bom + text).encode(encoding)
    decoded = decode(data)
    assert (decoded.text, decoded.encoding, decoded.is_lossy) == (text, encoding, False)
    assert decoded.encode(decoded.text) == data


@pytest.mark.parametrize("text", ["```\n", "@a.md\n", "{}", "✅❌\n", "charset=cp1252 é\n"])
def test_utf_8_that_looks_nothing_like_prose_is_still_utf_8(text):
    assert decode(text.encode())[:2] == (text, "utf-8")


@pytest.mark.parametrize("text", ["modèles", "modèles\n", "é", "“€5” – ±½\n", "a\n" * 9000 + "ü"])
def test_windows_1252_is_read_and_saved_again_as_it_was(text):
    data = text.encode("cp1252")
    decoded = decode(data)
    assert (decoded.text, decoded.encoding, decoded.is_lossy) == (text, "windows-1252", False)
    assert decoded.encode(decoded.text) == data


@pytest.mark.parametrize("data", ["voilà\n".encode() + b"\xe9", b"a\x81", b"\xef\xbb\xbfa\xe9"])
def test_damaged_text_is_marked_so_that_nothing_rewrites_it(data):
    assert decode(data).is_lossy


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"\0\1\2\xff" * 9, b"text\0"])
def test_binary_content_is_refused(data):
    with pytest.raises(BinaryFile):
        decode(data)
