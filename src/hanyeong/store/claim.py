from hanyeong.store.lock import has_progress
from hanyeong.store.lock import lock_folder as claim

__all__ = ["claim", "has_progress"]
