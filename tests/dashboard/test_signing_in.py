import os
import pty
import subprocess
import sys

import urllib3

import bayesopt as bo
from tests.browser import press, tab, type_into

LINE = {"x": bo.Float(0, 1)}


def test_a_read_only_link_changes_nothing_spares_a_sign_in_and_can_be_revoked(open_tab, visit, ann, member, expect):
    study = ann.create_study("s", LINE, minimize="y")
    study.ask()
    owner = open_tab(study, "Sharing")
    press(owner, "Make a link")
    link = owner.get_by_label("Copy the link").input_value()
    guest = visit(member()[1].sign_in_link())
    guest.goto(link)
    tab(guest, "Bench")
    assert "bo_" not in guest.url
    expect(guest.get_by_role("main").get_by_role("button")).to_have_text(
        ["Download report", "Download CSV", "Download Excel", "Print", "1"]
    )
    expect(guest.get_by_role("textbox")).to_have_count(0)
    press(guest, "Back to my studies")
    expect(guest.get_by_text("No studies yet")).to_be_visible()
    press(owner, "Revoke")
    expect(owner.get_by_text("No links yet")).to_be_visible()
    expect(visit(link).get_by_role("alert")).to_contain_text("revoked")


def test_signing_out_ends_the_sign_in_and_not_what_it_shared(open_tab, ann, member, expect):
    study, (bobs_name, bob) = ann.create_study("s", LINE, minimize="y"), member()
    page = open_tab(study, "Sharing")
    type_into(page.get_by_label("User"), f"{bobs_name}\n")
    press(page, "Make a link")
    expect(page.get_by_role("cell", name="never")).to_be_visible()
    with page.expect_response("**/RevokeToken"):
        press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert [token.role for token in ann.tokens()] == [None, "viewer"]
    assert bob.study("s").opened.role == "viewer"


def test_another_origin_gets_no_leave_to_call(shared_server):
    headers = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    for method in ("OPTIONS", "POST"):
        reply = urllib3.request(method, f"{shared_server.url}/v1/ListStudies", headers=headers)
        assert reply.status >= 400
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_the_start_up_message_signs_the_owner_in_on_a_terminal(visit, expect, tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "bayesopt_server", "--db", tmp_path / "a.db", "--port", "0", "--http-port", "0"]
    with (
        subprocess.Popen(command, stdout=theirs, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}) as server,
        open(ours) as terminal,
    ):
        try:
            page = visit(next(line for line in terminal if "Open the dashboard" in line).split()[-1])
            expect(page.get_by_text("No studies yet")).to_be_visible()
            page.close()
        finally:
            server.terminate()
            os.close(theirs)
