import pytest

from edge import EdgeError
from edge.web import load_certificate


def test_a_certificate_and_its_key_may_share_a_file(certify, tmp_path):
    (both := tmp_path / "both.pem").write_text("".join(file.read_text() for file in certify()))
    assert load_certificate(both)


def test_a_certificate_that_cannot_be_used_is_refused_with_the_cause(certify, tmp_path):
    certificate, key = certify()
    for files, words in [
        ((tmp_path / "missing.pem", key), "Cannot read .*missing.pem"),
        ((certificate, tmp_path), "Cannot read .*directory"),
        ((certificate,), "--certificate-key"),
        ((key, certificate), "Expected a PEM certificate"),
        ((certificate, certify()[1]), "does not belong"),
        (certify(["-passout", "pass:secret"]), "has a password"),
    ]:
        with pytest.raises(EdgeError, match=words):
            load_certificate(*files)
