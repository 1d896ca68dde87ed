from playwright.sync_api import expect

import bayesopt as bo


def test_signing_out_ends_the_sign_in_and_not_the_link_that_it_made(member, visit):
    _, ann = member()
    study = ann.create_study("s", {"x": bo.Float(0, 1)}, minimize="y")
    page = visit(ann.sign_in_link(), refusals=[401])
    page.goto(f"{study.url}/sharing")
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_role("cell", name="never")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert [token.role for token in ann.tokens()] == [None, "viewer"]
