"""All that one person can do with the store. Pages get nothing else, so they cannot forget a check."""

from biopsybench.store.records import Records
from biopsybench.store.sharing import Sharing
from biopsybench.store.studies import Studies


class Workspace(Studies, Records, Sharing):
    """Safe to share between threads. Access is checked afresh in every call."""
