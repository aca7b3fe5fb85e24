"""Undo the chunking and compression of an HTTP body.

Crawlers often store a decoded body but keep the headers that call it chunked or compressed. So a
header is followed only if the body agrees with it.
"""

import re
import zlib

import brotli

from relctx_files import limits
from relctx_files.compression import inflate
from relctx_files.decoding import binary_kind
from relctx_files.errors import Unreadable
from relctx_files.limits import check_size

_CHUNK_HEAD = re.compile(rb"([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
_LINE_END = re.compile(rb"\r?\n|\Z")


def decode_body(body: bytes, transfer_encoding: str, content_encoding: str) -> bytes:
    if "chunked" in transfer_encoding.lower() and _CHUNK_HEAD.match(body):
        body = _join_chunks(body)
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        body = _try_decompressing(body, coding) if coding in ("deflate", "br") else inflate(body)
    return body


def _join_chunks(body: bytes) -> bytes:
    chunks, position = [], 0
    while (head := _CHUNK_HEAD.match(body, position)) and (size := int(head[1], 16)):
        end = head.end() + size
        line_end = _LINE_END.match(body, end)
        if end > len(body) or line_end is None:
            break
        chunks.append(body[head.end() : end])
        position = line_end.end()
    if body[position : position + 1] != b"0" or (head and size):
        raise Unreadable("its chunked body is damaged or cut short")
    return b"".join(chunks)


def _try_decompressing(body: bytes, coding: str) -> bytes:
    """Decompress deflate or Brotli data, or return the body if it is not compressed.

    These formats have no signature, so the only test is to try them.
    """
    max_bytes = limits.PAGE_BYTES + 1
    try:
        if coding == "br":
            decompressor = brotli.Decompressor()
            data: bytes = decompressor.process(body, output_buffer_limit=max_bytes)
            is_whole = decompressor.is_finished()
        else:
            has_header = body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
            stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
            data = stream.decompress(body, max_bytes)
            is_whole = stream.eof
    except (brotli.error, zlib.error, IndexError):
        data, is_whole = b"", False
    check_size(len(data))
    if is_whole:
        return data
    if binary_kind(body) == "binary data":
        raise Unreadable(f"its body, in the coding {coding}, is damaged or cut short")
    return body
