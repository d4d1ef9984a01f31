from playwright.sync_api import expect

from tests.doors.web.test_browser import sign_in
from tests.support.doors import http_client, serving


def test_an_admin_revokes_a_token_and_sets_a_webhook(browser, open_replica, new_token, receiver):
    token = new_token("read", name="reporter")
    ledger = open_replica(webhook_internal_hosts=("127.0.0.1",))
    with serving(ledger) as url, http_client(url, token) as reporter, browser.new_page() as page:
        sign_in(page, url)
        page.goto(f"{url}/tokens")
        page.get_by_role("link", name="Revoke reporter").click()
        assert reporter.get("/v1/decisions").status_code == 200
        page.get_by_role("button", name="Revoke for good").click()
        expect(page.get_by_role("row", name="reporter")).to_contain_text("revoked")
        assert reporter.get("/v1/decisions").status_code == 401

        page.get_by_role("link", name="Webhook", exact=True).click()
        page.get_by_label("URL").fill(f"{receiver.url}/hook")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_role("status")).to_have_text("The webhook took the test alert.")
        assert [post["project"] for post in receiver.posts] == ["default"]
        assert receiver.url not in page.content()
