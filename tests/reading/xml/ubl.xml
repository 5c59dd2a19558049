<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
    xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
    xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <b:ID>AO-1234</b:ID>
  <b:IssueDate>2026-03-24</b:IssueDate>
  <b:DueDate>2026-04-23</b:DueDate>
  <b:InvoiceTypeCode>380</b:InvoiceTypeCode>
  <b:DocumentCurrencyCode>GBP</b:DocumentCurrencyCode>
  <a:OrderReference><b:ID>PO-4188</b:ID></a:OrderReference>
  <a:AccountingSupplierParty><a:Party>
    <a:PartyName><b:Name>Alder</b:Name></a:PartyName>
    <a:PartyTaxScheme><b:CompanyID>GB980780684</b:CompanyID></a:PartyTaxScheme>
    <a:PartyLegalEntity><b:RegistrationName>Alder Office Ltd</b:RegistrationName></a:PartyLegalEntity>
  </a:Party></a:AccountingSupplierParty>
  <a:AccountingCustomerParty><a:Party>
    <a:PartyName><b:Name>Kestrel Cafés Ltd</b:Name></a:PartyName>
  </a:Party></a:AccountingCustomerParty>
  <a:PaymentMeans><a:PayeeFinancialAccount><b:ID>GB29NWBK60161331926819</b:ID></a:PayeeFinancialAccount></a:PaymentMeans>
  <a:AllowanceCharge>
    <b:ChargeIndicator>true</b:ChargeIndicator>
    <b:AllowanceChargeReason>Freight</b:AllowanceChargeReason>
    <b:Amount currencyID="GBP">150.00</b:Amount>
  </a:AllowanceCharge>
  <a:TaxTotal><b:TaxAmount currencyID="EUR">93.10</b:TaxAmount></a:TaxTotal>
  <a:TaxTotal>
    <b:TaxAmount currencyID="GBP">80.00</b:TaxAmount>
    <a:TaxSubtotal>
      <b:TaxAmount currencyID="GBP">80.00</b:TaxAmount>
      <a:TaxCategory><b:Percent>20</b:Percent><a:TaxScheme><b:ID>VAT</b:ID></a:TaxScheme></a:TaxCategory>
    </a:TaxSubtotal>
  </a:TaxTotal>
  <a:LegalMonetaryTotal>
    <b:TaxInclusiveAmount currencyID="GBP">480.00</b:TaxInclusiveAmount>
    <b:PrepaidAmount currencyID="GBP">100.00</b:PrepaidAmount>
    <b:PayableAmount currencyID="GBP">380.00</b:PayableAmount>
  </a:LegalMonetaryTotal>
  <a:InvoiceLine>
    <b:InvoicedQuantity>25</b:InvoicedQuantity>
    <b:LineExtensionAmount currencyID="GBP">250.00</b:LineExtensionAmount>
    <a:Item><b:Name>Copier paper</b:Name></a:Item>
    <a:Price><b:PriceAmount currencyID="GBP">1000.00</b:PriceAmount><b:BaseQuantity>100</b:BaseQuantity></a:Price>
  </a:InvoiceLine>
</Invoice>
