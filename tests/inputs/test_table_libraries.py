"""Delta and Iceberg tables give what their own libraries do, also from a mock of S3 on loopback."""

import traceback

import pyarrow as pa
import pytest
from pyarrow import fs

import fastroc
from fastroc import InputError
from fastroc.inputs.files.finding import storage

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS = pa.table({"y": [0, 1, 0, 1], "a": [0.1, 0.8, 0.2, 0.9], "b": [0.8, 0.1, 0.9, 0.2]})
SECRET = "very-secret"


def iceberg_table(warehouse, **settings):
    catalogs = pytest.importorskip("pyiceberg.catalog.sql")
    catalog = catalogs.SqlCatalog("c", uri="sqlite://", warehouse=warehouse, **settings)
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", ROWS.schema)
    table.append(ROWS)
    return table


def test_iceberg_columns_go_by_the_table_and_not_by_its_files(tmp_path):
    table, root = iceberg_table(tmp_path.as_uri()), tmp_path / "n" / "t"
    table.update_schema().move_before("b", "a").commit()
    assert [fastroc.roc_auc(0, score, data=root) for score in (1, 2)] == [0, 1]
    table.update_schema().delete_column("b").commit()
    assert list(fastroc.rocs("y", "*", data=root)) == ["a"]
    with pytest.raises(InputError, match="no column 'b'"):
        fastroc.roc_auc("y", "b", data=root)


def test_delta_partitions_keep_their_types(tmp_path):
    deltalake = pytest.importorskip("deltalake")
    rows = ROWS.append_column("k", [["1", "1", "1.0", "01"]]).append_column("on", [[True] * 4])
    deltalake.write_deltalake(tmp_path, rows, partition_by=["k", "on"])
    assert fastroc.roc("y", "a", data=tmp_path, where={"k": "1.0"}).rows == 1
    table = fastroc.auc_by_group("y", "a", ["k", "on"], data=tmp_path).table
    assert table.select(["k", "on"]).to_pydict() == {"k": ["01", "1", "1.0"], "on": [True] * 3}


@pytest.fixture
def endpoint(monkeypatch):
    """A mock's address. Nothing else may be asked for keys or for a region."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


def uri(path, endpoint, scheme="http"):
    return f"s3://id:{SECRET}@{path}?endpoint_override={endpoint}&scheme={scheme}&region=us-east-1"


def test_the_settings_of_a_uri_reach_the_libraries(endpoint, monkeypatch):
    deltalake = pytest.importorskip("deltalake")
    store, _ = fs.FileSystem.from_uri(uri("bucket", endpoint) + "&allow_bucket_creation=true")
    store.create_dir("bucket")
    access = storage.Access.of(uri("bucket", endpoint))
    assert access == (f"http://{endpoint}", "us-east-1", "id", SECRET)
    settings = access.named("endpoint", "region", "access_key_id", "secret_access_key")
    for rows in ROWS.rename_columns(["y", "b", "a"]), ROWS:
        deltalake.write_deltalake(
            "s3://bucket/delta",
            rows,
            mode="overwrite",
            storage_options=settings | {"allow_http": "true"},
        )
    names = "s3.endpoint", "s3.region", "s3.access-key-id", "s3.secret-access-key"
    iceberg_table("s3://bucket/iceberg", **access.named(*names))
    for path in "bucket/delta", "bucket/iceberg/n/t":
        assert fastroc.roc_auc("y", "a", data=uri(path, endpoint)) == 1

    info = storage.Remote.info

    def busy(remote, path):
        if path.endswith("delta/_delta_log"):
            raise OSError("AWS Error SERVICE_UNAVAILABLE (HTTP status 503)")
        return info(remote, path)

    monkeypatch.setattr(storage.Remote, "info", busy)
    files = store.get_file_info(fs.FileSelector("bucket/delta"))
    with pytest.raises(InputError, match="503"):
        fastroc.roc_auc("y", "a", data=uri(next(f.path for f in files if f.is_file), endpoint))
    for wrong in uri("bucket/*.csv", endpoint), uri("bucket/x", endpoint) + "&unknown=1":
        with pytest.raises(InputError) as raised:
            fastroc.roc_auc("y", "a", data=wrong)
        assert SECRET not in "".join(traceback.format_exception(raised.value))
