"""A driver that reads the dashboard as a browser without scripts would: it follows links and sends forms."""

import csv
import io
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx
from bs4 import BeautifulSoup


def words(element):
    return " ".join(element.get_text(" ").split())


class Page:
    def __init__(self, client, response):
        assert response.headers["content-type"].startswith("text/html")
        self.client, self.response, self.status = client, response, response.status_code
        self.html = BeautifulSoup(response.text, "html.parser")
        self.text = words(self.html.main)

    def texts(self, selector):
        return [words(element) for element in self.html.select(selector)]

    def terms(self, selector):
        """A list of terms, each with the first word of its value."""
        holder = self.html.select_one(selector)
        return {words(term): words(term.find_next("dd")).split()[0] for term in holder.select("dt")}

    def rows(self, label):
        table = self.html.select_one(f'[aria-label="{label}"] table')
        headings = [words(cell) for cell in table.select("thead th")]
        return [dict(zip(headings, map(words, row.select("th, td")), strict=True)) for row in table.select("tbody tr")]

    def href(self, name):
        return next(a["href"] for a in self.html.select("main a") if name in (words(a), a.get("aria-label")))

    def follow(self, name):
        return Page(self.client, self.client.get(self.href(name)))

    def download(self, name):
        response = self.client.get(self.href(name)).raise_for_status()
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))

    def form(self, button, **typed):
        """The method, address and fields of the form whose button begins with these words."""
        pressed = next(one for one in self.html.select("button") if words(one).startswith(button))
        form, fields = pressed.find_parent("form"), {}
        for field in form.select("input, select"):
            chosen = (field.select_one("[selected]") or field.option) if field.name == "select" else field
            if field.get("type") != "checkbox" or field.has_attr("checked"):
                fields[field["name"]] = chosen.get("value", "")
        assert typed.keys() <= {field["name"] for field in form.select("input, select")}
        if pressed.has_attr("name"):
            fields[pressed["name"]] = pressed["value"]
        return form.get("method", "get"), form["action"], fields | typed

    def press(self, button, **typed):
        method, action, fields = self.form(button, **typed)
        if method == "get":
            return Page(self.client, self.client.get(f"{action.partition('#')[0]}?{urlencode(fields)}"))
        return Page(self.client, self.client.post(action, data=fields))


class Dashboard:
    def __init__(self, client):
        self.client = client

    def open(self, path="/", **query):
        return Page(self.client, self.client.get(path, params=query or None))

    def sign_in(self, token):
        return self.open("/").press("Sign in", token=token)


@contextmanager
def visiting(url, token=None):
    """Yields a driver with a cookie jar of its own, signed in if there is a token."""
    with httpx.Client(base_url=url, follow_redirects=True, timeout=60, verify=False) as client:
        dashboard = Dashboard(client)
        if token:
            dashboard.sign_in(token)
        yield dashboard
