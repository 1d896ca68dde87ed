import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import psycopg
import pytest

import bayesopt as bo
from bayesopt.storage import Store

only_with_mounts = pytest.mark.skipif(sys.platform == "win32", reason="Windows has drives instead")


@pytest.mark.parametrize("password", ["qq@zz", "@qq@zz@", "qq:zz/", "qq/zz@x", "qq?zz#", "qq zz&=", "qq%zz"])
def test_an_odd_password_works_as_it_is_typed(postgres, name, password):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE ROLE \"{name}\" SUPERUSER LOGIN PASSWORD '{password}'")
    with closing(Store(url.replace(f"tester:{postgres.password}", f"{name}:{password}"))) as store:
        assert store.label == url.replace(f"tester:{postgres.password}", f"{name}:***")
        store.open()


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://ann:qq@zz/zz@{place}/lab",
        "postgresql://ann:qq@zz?zz=zz@{place}/lab",
        "postgresql://{place}/lab?password=qq@zz",
        "postgresql://{place}/lab?password=qq&zz=1",
        "postgresql:/ann:qq@{place}/lab.db",
        "host=127.0.0.1 password=qq",
    ],
)
def test_an_unclear_url_is_refused_and_no_part_of_its_password_is_shown(postgres, form):
    with pytest.raises(bo.InvalidArgument, match="write @ as %40") as refusal:
        bo.connect(form.format(place=f"127.0.0.1:{postgres.port}"))
    assert "qq" not in str(refusal.value)
    assert "zz" not in str(refusal.value)


@pytest.fixture
def mount(monkeypatch):
    mounts = psutil.disk_partitions(all=True)
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    return lambda folder, kind: mounts.append(SimpleNamespace(mountpoint=str(folder), fstype=kind))


@only_with_mounts
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs", "fuse.sshfs", "lustre"])
def test_a_file_on_a_network_file_system_is_refused_even_through_a_link(tmp_path, mount, kind):
    share = tmp_path / "share"
    share.mkdir()
    mount(share, "autofs")
    mount(share, kind)
    (tmp_path / "link").symlink_to(share)
    with pytest.raises(bo.InvalidArgument, match=r"network drive.*bayesopt-server"):
        bo.connect(tmp_path / "link" / "a.db")
    assert Store(str(share / "backup.db"), allow_network_drive=True).path == share / "backup.db"


@only_with_mounts
def test_a_local_disk_inside_or_beside_a_network_one_is_accepted(tmp_path, mount):
    mount(tmp_path / "home", "nfs")
    mount(tmp_path / "home" / "scratch", "ext4")
    for folder in (tmp_path / "home" / "scratch", tmp_path / "home2"):
        folder.mkdir(parents=True)
        assert bo.connect(folder / "a.db").create_study("a", {"x": bo.Float(0, 1)}, minimize="y").trials() == []
