import datetime as dt
from decimal import Decimal

from bot.domain.base import new_id
from bot.domain.sourcing import Deal, Delivery, Need, Offer, Quote, QuoteLine


def a_delivery(vendor, due, late=0, rejected=None, reason="", item="Steel rods"):
    due = dt.date.fromisoformat(due) if isinstance(due, str) else due
    return Delivery(
        id=new_id(),
        vendor=vendor,
        vendor_id=vendor,
        item=item,
        product_id=item,
        due=due,
        delivered=due + dt.timedelta(days=late),
        rejected_percent=rejected,
        reason=reason,
    )


def steel_deliveries():
    return [
        a_delivery("SteelCore", "2025-07-10", 22, 12, "truck breakdown in the monsoon"),
        a_delivery("SteelCore", "2025-08-12", 18, 9, "vehicle failure in heavy rain"),
        a_delivery("SteelCore", "2025-10-15", 0, 1),
        a_delivery("MetalWorks", "2025-07-18", 0, 1),
        a_delivery("MetalWorks", "2025-08-20", 2, 2),
    ]


def an_offer(vendor, unit_price, currency="INR", **more):
    return Offer(vendor=vendor, vendor_id=vendor, currency=currency, unit_price=Decimal(unit_price), **more)


def a_need(needed_by, *offers, **changes):
    fields = {"item": "Steel rods", "date": "2026-06-01", "quantity": 10_000, "currency": "INR", "budget": 600_000}
    return Need(**fields | changes, product_id="Steel rods", needed_by=needed_by, offers=offers)


def a_deal(vendor="TechCore", **changes):
    fields = {
        "id": new_id(),
        "item": "Microcontroller",
        "product_id": "Microcontroller",
        "date": "2026-01-15",
        "quantity": 8000,
        "currency": "INR",
        "quoted_price": 192,
        "final_price": 178,
        "quoted_delivery_fee": 4000,
        "final_delivery_fee": 0,
    }
    return Deal(**fields | changes, vendor=vendor, vendor_id=vendor)


def a_quote(vendor="TechCore", unit_price=192, quantity=10_000, item="Microcontroller", **changes):
    line = QuoteLine(item=item, product_id=item, quantity=quantity, unit_price=unit_price)
    fields = {"id": new_id(), "date": "2026-06-01", "currency": "INR", "delivery_fee": 4000, "lines": [line]}
    return Quote(**fields | changes, vendor=vendor, vendor_id=vendor)
