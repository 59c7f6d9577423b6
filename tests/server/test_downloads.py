from urllib.parse import unquote

import pytest

from biopsybench.server.downloads import Offer, Shelf, attachment


def offer(shelf, content=b"cells", item_id=None, borrowed=frozenset()):
    return shelf.add("key", Offer("cases.csv", lambda: content, item_id, borrowed))


def test_a_file_goes_only_to_the_person_it_was_offered_to_and_enters_the_record(lab):
    (person, hers), (_, others) = lab.signed_in("first"), lab.signed_in("second")
    shelf = Shelf(person.id)
    link = offer(shelf)
    assert others.get(link).status_code == lab.browser().get(link).status_code == 404
    fetched = hers.get(link)
    assert (fetched.content, fetched.headers["cache-control"]) == (b"cells", "no-store")
    exports = [(each.person, each.detail) for each in lab.store.audit() if each.action == "exported"]
    assert exports == [("first", "cases.csv")]


@pytest.mark.parametrize("end", ["unshare", "delete"])
def test_a_link_on_an_open_page_dies_with_the_share(lab, end):
    owner, (reader, browser) = lab.store.workspace(lab.signed_in("first")[0].id), lab.signed_in("second")
    case = owner.save_record("belief case", "slide", {})
    owner.share(case.id, reader.id)
    shelf = Shelf(reader.id)
    link = offer(shelf, borrowed=lab.store.workspace(reader.id).shared_with_me())
    assert browser.get(link).content == b"cells"
    owner.unshare(case.id, reader.id) if end == "unshare" else owner.delete(case.id)
    assert browser.get(link).status_code == 404


def test_offers_go_with_their_page(lab):
    shelf, browser = Shelf(None), lab.browser()
    link = offer(shelf)
    shelf.restock()
    assert browser.get(link).content == b"cells"
    del shelf
    assert browser.get(link).status_code == 404


@pytest.mark.parametrize(
    ("asked", "given"),
    [("Größe (2).csv", "Größe (2).csv"), ('a"\r\nb;.csv', "a___b_.csv"), ("../x.csv", "_x.csv"), ("", "download")],
)
def test_a_files_name_is_only_a_name(asked, given):
    header = attachment(asked)
    assert header.isascii()
    assert unquote(header) == f"attachment; filename*=UTF-8''{given}"
