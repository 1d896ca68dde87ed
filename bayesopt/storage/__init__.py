"""Studies in a SQL database."""

from bayesopt.storage.store import Store
from bayesopt.storage.transaction import Receipt, StoredStudy, Transaction

__all__ = ["Receipt", "Store", "StoredStudy", "Transaction"]
