from contextlib import suppress

import pytest
from scorelens.server import guesses
from scorelens.server.guesses import Guesses, TooManyGuesses, network_of

PASSWORD = "correct horse"


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(guesses, "time", clock := Clock())
    return clock


@pytest.fixture
def visitor(app, workspace, clock):
    """Makes a browser at an address, which gives the status of a login."""
    for name in ("ana", "ben"):
        workspace.accounts.add(name, PASSWORD)

    def at(address):
        client = app.server.test_client()
        client.environ_base["REMOTE_ADDR"] = address

        def log_in(password, name="ana"):
            client.post("/logout")
            return client.post("/login", data={"name": name, "password": password}).status_code

        return log_in

    return at


def test_a_stranger_waits_and_the_user_does_not(visitor, clock):
    stranger = visitor("192.0.2.1")
    assert [stranger("guess", name) for name in ("ana", "Ana", " ANA", "ana", "ana", "ana")] == [401] * 5 + [429]
    assert [stranger(PASSWORD), visitor("192.0.2.2")(PASSWORD)] == [429, 302]
    assert stranger("guess") == 429  # the user's login has not set the stranger free
    clock.now += 3
    assert stranger(PASSWORD) == 302


def test_an_unknown_name_is_answered_as_a_known_one(visitor):
    stranger = visitor("192.0.2.1")
    assert [stranger("guess", name) for name in ("eve", "Eve") * 3] == [401] * 5 + [429]


def test_a_known_browser_gets_in_from_the_strangers_own_address(visitor):
    user, stranger = visitor("192.0.2.1"), visitor("192.0.2.1")
    assert [user(PASSWORD), user(PASSWORD, "ben"), stranger(PASSWORD, "ben")] == [302] * 3
    assert [stranger("guess") for _ in range(30)][-1] == 429  # being known for another account is no help
    assert [user("a slip"), user(PASSWORD)] == [401, 302]
    assert [user("guess") for _ in range(6)][-1] == 429


def test_many_strangers_do_not_keep_the_user_out_of_a_new_browser(visitor):
    for number in range(15):
        stranger = visitor(f"192.0.2.{number}")
        statuses = [stranger("guess") for _ in range(4)]
    assert statuses == [401, 401, 429, 429]
    user = visitor("198.51.100.1")
    assert [user("a slip"), user(PASSWORD)] == [401, 302]


def test_a_stranger_who_goes_on_for_a_day_takes_none_of_the_users_tries(clock):
    counter = Guesses()
    for clock.now in range(0, 86_400, 300):
        counter.count("ana", "the stranger", is_known=False)
    for _ in range(5):
        counter.count("ana", "her own", is_known=False)
    with pytest.raises(TooManyGuesses, match="in 3 seconds"):
        counter.count("ana", "her own", is_known=False)


def test_a_new_password_ends_the_wait(visitor, workspace):
    user = visitor("192.0.2.1")
    assert [user("forgotten") for _ in range(6)][-1] == 429
    workspace.accounts.set_password("ana", "a new password")
    assert user("a new password") == 302


@pytest.mark.parametrize(("names", "addresses", "most"), [(1, 1, 25), (50, 1, 40), (1, 50, 2 * 50 + 35)])
def test_guessing_stays_slow_for_an_hour(clock, names, addresses, most):
    counter, allowed = Guesses(), 0
    for clock.now in range(0, 3600, 10):
        for number in range(max(names, addresses)):
            with suppress(TooManyGuesses):
                counter.count(f"name {number % names}", f"address {number % addresses}", is_known=False)
                allowed += 1
    assert 15 < allowed <= most


def test_one_machines_ipv6_addresses_count_as_one():
    assert network_of("2001:db8::1") == network_of("2001:db8::ffff:2") != network_of("2001:db8:0:1::1")
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") != network_of("::ffff:192.0.2.2")
