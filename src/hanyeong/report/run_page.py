from hanyeong.report.pages import run_page

__all__ = ["run_page"]
