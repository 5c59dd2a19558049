from decimal import Decimal

import pytest

from bot.domain.bill import Origin, Status
from bot.domain.document import Doubt, Tax
from bot.domain.finding import FindingKind as Kind
from bot.domain.money import Rate
from bot.domain.vendor import AgreedPrice, Profile
from bot.review.checks import examine
from tests.review.builders import (
    MEERA,
    POLICY,
    TODAY,
    VENDOR,
    ago,
    bill,
    dossier,
    kinds,
    on_order,
    order,
    past,
    receipt,
    rule,
    usd,
)

PAPER = order(("Copier paper A4", 100, 10))
ALL_CAME = receipt(("Copier paper A4", 100))


def only_finding(case):
    (finding,) = examine(case).findings
    return finding


def test_lines_match_under_the_suppliers_own_names_and_in_any_order():
    ordered = order(("Hex bolts M10", 50, 2), ("Hex bolts M12", 50, 3))
    this = bill(("BOLT HEX M12", 50, 3), ("Bolt, hex, M10 zinc", 50, 2))
    examination = examine(on_order(this, ordered, receipt(("M10 hex bolt", 50), ("M12 hex bolt", 50))))
    assert examination.findings == ()
    assert "2 lines match PO-1 and its receipts" in [check.text for check in examination.checks]


def test_a_name_that_half_fits_is_borne_out_by_its_price():
    ordered, came = order(("Safety gloves", 10, 50)), receipt(("Safety gloves", 10))
    assert kinds(on_order(bill(("Safety gloves nitrile", 10, 51)), ordered, came)) == ["price"]
    assert kinds(on_order(bill(("Safety gloves dispenser", 10, 9)), ordered, came)) == ["not_ordered"]


def test_one_dear_line_cannot_hide_among_fair_ones():
    ordered, came = order(("Paper", 100, 10), ("Pens", 10, 1)), receipt(("Paper", 100), ("Pens", 10))
    finding = only_finding(on_order(bill(("Paper", 100, 9), ("Pens", 10, "1.5")), ordered, came))
    assert (finding.kind, finding.percent, finding.amount) == (Kind.PRICE, 50, usd(5))


def test_a_cent_of_rounding_is_no_finding_but_a_cent_on_each_of_many_is():
    assert kinds(on_order(bill(("Pins", 3, "66.67")), order(("Pins", 3, "66.667")), receipt(("Pins", 3)))) == []
    many = on_order(bill(("Pins", 9000, "0.06")), order(("Pins", 9000, "0.05")), receipt(("Pins", 9000)))
    assert only_finding(many).percent == 20


def test_a_list_price_less_a_discount_matches_the_net_price():
    assert kinds(on_order(bill(("Copier paper A4", 100, "12.5"), discount=250, total=1000), PAPER, ALL_CAME)) == []


def test_a_pending_bill_uses_up_the_order_and_a_rejected_one_does_not():
    first, this = bill(("Copier paper A4", 60, 10), number="7", date=ago(3)), bill(("Copier paper A4", 50, 10))
    assert only_finding(on_order(this, PAPER, ALL_CAME, others=[first.but(status=Status.REVIEW)])).amount == usd(100)
    assert kinds(on_order(this, PAPER, ALL_CAME, others=[first.but(status=Status.REJECTED)])) == []


def test_extra_goods_that_never_came_are_outside_any_percentage():
    this = bill(("Copier paper A4", 102, 10))
    assert only_finding(on_order(this, PAPER, receipt(("Copier paper A4", 102)))).percent == 2
    assert only_finding(on_order(this, PAPER, ALL_CAME)).percent is None


def test_freight_counts_whether_it_is_a_line_or_a_field_and_over_all_the_orders_bills():
    ordered = order(("Copier paper A4", 100, 10), shipping=30)
    first = bill(("Copier paper A4", 60, 10), shipping=30, number="7", date=ago(3), status=Status.APPROVED)
    this = bill(("Copier paper A4", 40, 10), ("Delivery charges", 1, 20))
    finding = only_finding(on_order(this, ordered, ALL_CAME, others=[first]))
    assert (finding.kind, finding.amount, finding.percent) == (Kind.FREIGHT, usd(20), 5)


def test_an_item_that_was_not_ordered_is_not_taken_for_freight():
    assert kinds(on_order(bill(("Copier paper A4", 100, 10), ("Gift cards", 1, 20)), PAPER, ALL_CAME)) == [
        "not_ordered"
    ]


def test_an_invoice_without_lines_is_matched_by_value():
    taxed = {"taxes": [Tax(amount=180)]}
    assert kinds(on_order(bill(total=1180, **taxed), PAPER, ALL_CAME)) == []
    assert only_finding(on_order(bill(total=1230, **taxed), PAPER, ALL_CAME)).percent == 5
    assert only_finding(on_order(bill(total=1180, **taxed), PAPER, receipt(("Copier paper A4", 70)))).amount == usd(300)


def test_a_credit_on_price_settles_the_price_and_frees_no_quantity():
    dear = bill(("Copier paper A4", 100, 11), number="7", date=ago(3), status=Status.APPROVED)
    credit = bill(("Copier paper A4", 100, 1), kind="credit_note", status=Status.APPROVED)
    assert kinds(on_order(dear, PAPER, ALL_CAME, others=[credit])) == []
    assert kinds(on_order(bill(("Copier paper A4", 5, 10)), PAPER, ALL_CAME, others=[dear, credit])) == ["quantity"]


def test_a_typed_credit_note_counts_only_once_approved():
    credit = bill(("Copier paper A4", 10, 10), kind="credit_note", status=Status.REVIEW).but(origin=Origin.TYPED)
    this = bill(("Copier paper A4", 110, 10))
    assert kinds(on_order(this, PAPER, ALL_CAME, others=[credit])) == ["quantity"]
    assert kinds(on_order(this, PAPER, ALL_CAME, others=[credit.but(status=Status.APPROVED)])) == []


def test_a_second_bill_for_a_fully_billed_order_is_a_reissue_and_nothing_else():
    first = bill(("Copier paper A4", 100, 10), number="7", date=ago(60), status=Status.APPROVED)
    assert kinds(on_order(bill(("Copier paper A4", 100, 10)), PAPER, ALL_CAME, others=[first])) == ["reissue"]


def test_equal_bills_are_explained_by_a_receipt_each():
    half = ("Copier paper A4", 50, 10)
    first = bill(half, number="7", date=ago(3), status=Status.APPROVED)
    assert kinds(on_order(bill(half), PAPER, receipt(half), receipt(half), others=[first])) == []
    assert kinds(on_order(bill(half), PAPER, ALL_CAME, others=[first])) == ["repeated_amount"]


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        (past(500, 400, number="ao 9000"), ["duplicate"]),
        (past(500, 20, number="AO-9000", status=Status.REJECTED), ["rejected_before"]),
        (past(480, 100, number="AO-9000"), ["number_reused"]),
        (past(480, 300, number="AO-9000"), []),
        (past(500, 50, number="AO-9000-R"), ["reissue"]),
        (past(500, 50, number="9000"), ["reissue"]),
        (past(500, 14), ["repeated_amount"]),
        (past(500, 15), []),
        (past(500, 5, number="AO-9000", kind="credit_note"), []),
    ],
)
def test_likeness_to_an_earlier_bill_gives_one_finding(earlier, expected):
    assert kinds(dossier(bill(total=500), past(450, 500), earlier)) == expected


def test_a_revised_bill_with_no_order_is_not_paid_on_top_of_the_first():
    assert kinds(dossier(bill(total=480, number="AO-77 rev 2"), past(500, 20, number="AO-77"))) == ["number_reused"]


def test_a_duplicate_is_not_certain_when_its_number_is_in_doubt_or_numbering_restarts():
    doubted = bill(total=500, doubts=[Doubt(field="number", reason="blurred")])
    assert kinds(dossier(doubted, past(500, number="AO-9000"))) == ["unsure", "number_reused"]
    assert kinds(dossier(bill(total=500, number="1"), past(500, 365, number="1"))) == ["number_reused"]


def test_a_flat_fee_that_moves_is_unusual_and_a_swinging_bill_is_not():
    flat = [past(1000, 120), past(1000, 90, automatic=True), past(1000, 60, automatic=True)]
    assert kinds(dossier(bill(total=1040), *flat)) == ["unusual_amount"]
    assert kinds(dossier(bill(total=1040), *flat[:2])) == []
    assert kinds(dossier(bill(total=1400), past(300, 120), past(900, 90), past(500, 60))) == []


def test_automatic_approvals_never_raise_the_norm():
    crept = [past(1000, 300), *(past(total, 280 - total // 20, automatic=True) for total in (2000, 2500, 2900))]
    assert kinds(dossier(bill(total=3100), *crept)) == ["unusual_amount"]


def test_an_outlier_approved_just_this_once_never_widens_the_norm():
    outliers = [past(9000, days, findings=(Kind.UNUSUAL_AMOUNT,)) for days in (60, 30)]
    assert kinds(dossier(bill(total=8000), past(1000, 90), outliers[0])) == ["unusual_amount"]
    assert kinds(dossier(bill(total=8000), past(1000, 90), *outliers)) == ["unusual_amount"]


def test_padded_tax_is_caught_although_the_order_matches():
    usual = [past(590, taxes=[Tax(amount=90)])]
    for tax, expected in ((180, []), (50, []), (280, ["unusual_tax"])):
        this = bill(("Copier paper A4", 100, 10), taxes=[Tax(amount=tax)], total=1000 + tax)
        assert kinds(on_order(this, PAPER, ALL_CAME, history=usual)) == expected


def test_a_profile_outranks_history():
    vendor = VENDOR.but(profile=Profile(typical_total=(600, 800), typical_shipping=(30, 50), terms_days=30))
    this = bill(total=1000, shipping=60, terms_days=7)
    expected = ["unusual_amount", "unusual_shipping", "unusual_terms"]
    assert kinds(dossier(this, past(1000, shipping=60, terms_days=7), vendor=vendor)) == expected


def test_shipping_that_imported_bills_do_not_show_is_judged_as_part_of_the_total():
    imported = past(1000).but(origin=Origin.IMPORT)
    assert kinds(dossier(bill(total=1100, shipping=100), imported)) == []
    assert kinds(dossier(bill(total=5000, shipping=4000), imported)) == ["unusual_amount"]


def test_a_taught_limit_on_shipping_holds_when_it_is_billed_as_a_line():
    this, limit = bill(("Paper", 100, 10), ("Delivery", 1, 140)), rule("unusual_shipping", max_amount=usd(100))
    assert kinds(dossier(this, past(1000, shipping=40), rules=[limit])) == ["unusual_shipping"]


def test_a_ban_on_freight_reaches_bills_that_have_no_order():
    case = dossier(bill(total=1000, shipping=40), past(1000, shipping=40), rules=[rule(outcome="hold")])
    assert kinds(case) == ["freight"]


def test_a_number_is_unusual_only_for_a_vendor_who_keeps_to_one_format():
    history = [past(500 + days, days) for days in range(150, 0, -30)]
    assert kinds(dossier(bill(total=500, number="X77"), *history)) == ["unusual_number"]
    assert kinds(dossier(bill(total=500, number="X77"), *history[1:])) == []


def test_a_missing_order_matters_only_where_the_books_keep_this_vendors_orders():
    history = [past(500, days, po_number=f"PO-{days}") for days in (60, 30)]
    for this in (bill(total=500), bill(total=500, po_number="PO-404")):
        assert kinds(dossier(this, *history, orders_on_file=True)) == ["no_order"]
        assert kinds(dossier(this, *history)) == []


def test_an_agreed_price_is_compared_with_what_is_left_after_a_discount_on_the_whole():
    agreed = AgreedPrice(id="q", vendor_id="alder", item="Desk", unit_price=usd(90), quantity=10, date=ago(9))
    listed = bill(("Desks", 10, 100))
    discounted = listed.but(document=listed.document.but(discount=Decimal(100), total=Decimal(900)))
    assert kinds(dossier(discounted, past(900), agreed_prices=[agreed])) == []
    assert kinds(dossier(listed, past(900), agreed_prices=[agreed])) == ["price"]


def test_a_price_recorded_by_someone_who_cannot_approve_does_not_explain_an_amount():
    agreed = AgreedPrice(
        id="q", vendor_id="alder", item="Desk", unit_price=usd(90), quantity=10, date=ago(9), entered_by="a buyer"
    )
    assert kinds(dossier(bill(("Desks", 10, 90)), past(50), agreed_prices=[agreed])) == ["unusual_amount"]


def test_an_accepted_quote_fixes_price_quantity_and_delivery_over_all_its_invoices():
    agreed = AgreedPrice(
        id="q", vendor_id="alder", item="Desk", unit_price=usd(90), quantity=10, delivery_fee=0, date=ago(9)
    )
    quote = {"agreed_prices": [agreed]}
    assert kinds(dossier(bill(("Desks", 10, 90)), past(50), **quote)) == []
    assert kinds(dossier(bill(("Desks", 10, 99), shipping=20), past(50), **quote)) == ["freight", "price"]
    before = bill(("Desk", 8, 90), date=ago(5), status=Status.APPROVED)
    assert only_finding(dossier(bill(("Desks", 3, 90)), past(50), since_quotes=[before], **quote)).amount == usd(90)


@pytest.mark.parametrize(
    ("fields", "around", "expected"),
    [
        ({"number": None}, {}, "unsure"),
        ({"kind": "credit_note"}, {}, "credit_note"),
        ({"total": 510}, {}, "bad_sum"),
        ({"total": 900, "taxes": [Tax(amount=400)]}, {}, "bad_sum"),
        ({"bank_account": "1234 5678"}, {}, "first_account"),
        ({"bank_account": "1234 5678"}, {"account_holders": [VENDOR.but(id="other")]}, "shared_account"),
        ({"tax_id": "GB999"}, {"vendor": VENDOR.but(tax_id="GB111")}, "other_tax_id"),
        ({"buyer": "Acorn Foods"}, {"policy": POLICY.but(companies=("Acme Foods Ltd",))}, "wrong_buyer"),
        ({"po_number": "PO-1"}, {"order": PAPER.but(vendor_id="other")}, "other_vendors_order"),
        ({"po_number": "PO-1"}, {"order": PAPER.but(currency="EUR")}, "wrong_currency"),
        ({}, {"policy": POLICY.but(currency="EUR")}, "no_rate"),
        ({}, {"vendor": VENDOR.but(distrusted_since="earlier")}, "distrusted"),
        ({}, {"lookalike": VENDOR.but(id="other")}, "lookalike"),
        (
            {},
            {
                "policy": POLICY.but(currency="INR", auto_limit=40_000),
                "rate": Rate(currency="USD", date=TODAY, in_home=83),
            },
            "over_limit",
        ),
    ],
)
def test_each_stop_is_found(fields, around, expected):
    assert kinds(dossier(bill(("Paper", 50, 10), **fields), past(500), **around)) == [expected]


def test_a_bill_split_on_one_day_is_over_the_limit_with_its_parts():
    finding = only_finding(dossier(bill(total=55_000), past(60_000, 0)))
    assert (finding.kind, finding.amount) == (Kind.OVER_LIMIT, usd(115_000))


def test_evidence_from_a_submitter_who_cannot_approve_is_a_stop():
    this = bill(("Copier paper A4", 100, 10)).but(submitter="priya")
    assert kinds(on_order(this, PAPER, ALL_CAME)) == []
    assert kinds(on_order(this, PAPER, ALL_CAME.but(entered_by="priya"))) == ["submitters_evidence"]
    assert kinds(on_order(this.but(origin=Origin.TYPED), PAPER, ALL_CAME)) == ["submitters_evidence"]
    assert kinds(on_order(this.but(origin=Origin.TYPED, submitter="meera"), PAPER, ALL_CAME)) == []


def test_an_approver_is_trusted_alone_only_up_to_their_own_limit():
    this = bill(total=500).but(submitter="meera", origin=Origin.TYPED)
    for limit, expected in ((500, []), (499, ["submitters_evidence"])):
        assert kinds(dossier(this, past(500), policy=POLICY.but(members=(MEERA.but(limit=limit),)))) == expected


def test_tax_from_a_vendor_who_never_charged_any_is_unusual():
    assert kinds(dossier(bill(total=590, taxes=[Tax(amount=90)]), past(500))) == ["unusual_tax"]


def test_an_invoice_that_is_already_paid_is_asked_about():
    assert kinds(dossier(bill(total=500, balance_due=0), past(500))) == ["already_paid"]


def test_an_original_is_no_duplicate_of_its_own_pending_copy():
    this = bill(total=500)
    copy = past(500, 0, number="AO-9000", status=Status.REVIEW, findings=(Kind.DUPLICATE,))
    assert kinds(dossier(this, past(500), copy)) == []


def test_a_copy_under_a_similar_name_is_shown_and_left_to_a_person():
    theirs = past(500, number="AO-9000").but(vendor_id="other")
    case = dossier(bill(total=500), past(500), theirs, lookalike=VENDOR.but(id="other"))
    assert kinds(case) == ["lookalike", "number_reused"]


def test_a_rejected_bill_that_had_been_exported_is_said_to_have_been():
    exported = past(500, number="AO-9000", status=Status.REJECTED).but(batch="B1")
    assert "already exported" in only_finding(dossier(bill(total=500), past(450), exported)).text


def test_a_check_that_could_not_run_says_so():
    skipped = [check.text for check in examine(dossier(bill(total=500), past(500))).checks if not check.ran]
    assert [text.partition(" not checked")[0] for text in skipped] == ["Order", "Sums", "Bank account"]
