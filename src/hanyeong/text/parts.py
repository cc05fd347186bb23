from hanyeong.text.sentences import LINE_END

__all__ = ["LINE_END"]
