"""Studies in a SQL database."""

from bayesopt.storage.draft import Draft
from bayesopt.storage.rows import Change, Receipt, StoredStudy
from bayesopt.storage.store import Store
from bayesopt.storage.transaction import Transaction

__all__ = ["Change", "Draft", "Receipt", "Store", "StoredStudy", "Transaction"]
