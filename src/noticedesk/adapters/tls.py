"""Verified TLS, which smtplib does not give by default."""

import ssl
from pathlib import Path

from noticedesk.ports import UnreachableError


def verifying(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise UnreachableError(f"Cannot read certificates from ca_file, {ca_file}.") from None


def connection_problem(error: OSError, host: str, port: int) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"The certificate of {host} is not trusted ({error.verify_message}). "
            "Check host, or name your own authority's certificate in ca_file."
        )
    if isinstance(error, ssl.SSLError):
        return f"No TLS connection could be made to {host}:{port}. Check that security fits the port."
    return f"Cannot connect to {host}:{port} ({error.strerror or type(error).__name__}). Check host, port and security."
