from tests.month_end import Month, closes, decides, imports


async def test_a_month_end_ties_out_from_import_to_export(office):
    month = Month(office.today, invoices=14)
    await imports(office, month)
    papers = month.invoices()
    cards, asked = await decides(office, papers)
    _, lists = await closes(office, papers, cards)
    assert set(lists) == {"Open", "Held", "Exported", "Rejected"}
    assert asked < len(papers) / 2
