import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong import CorpusError
from hanyeong.text.streams import arriving_lines


class Pipe(io.BufferedIOBase):
    def __init__(self, chunks):
        self.chunks = iter(chunks)

    def read1(self, size):
        return next(self.chunks, b"")


@given(
    st.lists(st.sampled_from(["", "plain", "똠얌 주세요", "하나 둘"]), max_size=6),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
    st.integers(1, 40),
    st.booleans(),
)
def test_the_lines_are_the_same_however_they_are_saved_and_cut(lines, end, encoding, size, ended):
    lines = [*lines, "끝입니다"]
    data = (end.join(lines) + end * ended).encode(encoding)
    pipe = Pipe(data[start : start + size] for start in range(0, len(data), size))
    assert [line for window in arriving_lines(pipe, "it") for line in window] == lines


def test_a_whole_line_is_given_before_more_is_read():
    pipe = Pipe(["하나\n둘".encode(), b"\n"])
    assert next(arriving_lines(pipe, "it")) == ["하나"]
    assert next(pipe.chunks) == b"\n"


def test_a_damaged_line_is_named():
    pipe = Pipe(["하나\n둘\n".encode(), b"three\n\xff\n"])
    with pytest.raises(CorpusError, match="it, line 4"):
        list(arriving_lines(pipe, "it"))


def test_the_encoding_is_told_once_or_given():
    said, chunks = [], [b"plain\n", "치킨\n".encode("cp949"), "둘\n".encode("cp949")]
    assert list(arriving_lines(Pipe(chunks), "it", None, said.append))[1] == ["치킨"]
    assert [notice.fields["encoding"] for notice in said] == ["cp949"]
    assert list(arriving_lines(Pipe([b"caf\xe9\n"]), "it", "latin-1")) == [["café"]]


def test_a_stray_cr_among_lf_lines_ends_none():
    pipe = Pipe(["봄이\r왔다\n여름\r".encode(), "\n가을\r밤".encode()])
    assert list(arriving_lines(pipe, "it")) == [["봄이\r왔다"], ["여름"], ["가을\r밤"]]
