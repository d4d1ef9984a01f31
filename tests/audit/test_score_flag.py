def test_a_file_cannot_be_binned_by_no_score(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("confidence,correct\n0.9,1\n")
    refused = cli("report", "rows.csv", "--score", "none")
    assert (refused.status, refused.out) == (2, "")
    assert "'separation'" in refused.err
