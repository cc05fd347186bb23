from hanyeong.text.literals import identifier_finder

__all__ = ["identifier_finder"]
