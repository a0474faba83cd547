"""Invoices, as plain text."""

from jinja2 import Template

from shop.orders import Order

INVOICE = """\
Invoice {{ order.number }} for {{ order.customer }}
{{ order.quantity }} x {{ order.product }}: {{ "%.2f" | format(order.quantity * order.price) }}"""


def render_invoice(order: Order) -> str:
    return Template(INVOICE).render(order=order)
