"""Synthetic files in the forms in which people save pages and tables."""

import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from email.message import EmailMessage
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def record(url, body="", media="text/html", *, status=200, kind="response", warc=None, **sent):
    """One WARC record. Keywords are HTTP headers, with `_` for `-`."""
    headers = {"Content-Type": media, **{name.replace("_", "-"): v for name, v in sent.items()}}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
    block = f"HTTP/1.1 {status} X\r\n{lines}\r\n".encode() + _bytes(body)
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,
        **(warc or {}),
        "Content-Length": len(block),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def warc(*records):
    return b"".join(records)


def warc_gz(*records):
    return b"".join(gzip.compress(each, mtime=0) for each in records)


def arc(pages):
    spec = "1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    parts = [f"filedesc://t.arc 0.0.0.0 20250101000000 text/plain {len(spec)}\n{spec}\n".encode()]
    for url, (media, body) in pages.items():
        block = f"HTTP/1.0 200 OK\r\nContent-Type: {media}\r\n\r\n".encode() + _bytes(body)
        parts.append(
            f"{url} 0.0.0.0 20250101000000 {media} {len(block)}\n".encode() + block + b"\n"
        )
    return b"".join(parts)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(_bytes(content))
            archive.addfile(info, io.BytesIO(_bytes(content)))
    return data.getvalue()


def mhtml(parts):
    """From each part's location to its media type and content. The first is the page."""
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    for location, (media, content) in parts.items():
        message.add_related(
            _bytes(content), *media.split("/"), headers=[f"Content-Location: {location}"]
        )
    message.set_boundary("boundary")
    return message.as_bytes()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def parquet(records):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as db:
        db.from_df(pd.DataFrame(records)).write_parquet(f"{folder}/t")
        return Path(folder, "t").read_bytes()


def workbook(sheets, merged=None, cells=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"  # Text that begins with =.
        if merged:
            sheet.merge_cells(merged)
        for address, value in (cells or {}).items():
            sheet[address] = value
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
