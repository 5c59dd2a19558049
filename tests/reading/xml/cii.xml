<?xml version="1.0" encoding="UTF-8"?>
<r:CrossIndustryInvoice xmlns:r="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
    xmlns="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
    xmlns:u="urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100">
  <r:ExchangedDocument>
    <ID>AO-1234</ID>
    <TypeCode>380</TypeCode>
    <IssueDateTime><u:DateTimeString format="102">20260324</u:DateTimeString></IssueDateTime>
  </r:ExchangedDocument>
  <r:SupplyChainTradeTransaction>
    <IncludedSupplyChainTradeLineItem>
      <SpecifiedTradeProduct><Name>Copier paper</Name></SpecifiedTradeProduct>
      <SpecifiedLineTradeAgreement>
        <NetPriceProductTradePrice><ChargeAmount>10.000</ChargeAmount></NetPriceProductTradePrice>
      </SpecifiedLineTradeAgreement>
      <SpecifiedLineTradeDelivery><BilledQuantity>25.000</BilledQuantity></SpecifiedLineTradeDelivery>
      <SpecifiedLineTradeSettlement>
        <SpecifiedTradeSettlementLineMonetarySummation>
          <LineTotalAmount>250.00</LineTotalAmount>
        </SpecifiedTradeSettlementLineMonetarySummation>
      </SpecifiedLineTradeSettlement>
    </IncludedSupplyChainTradeLineItem>
    <ApplicableHeaderTradeAgreement>
      <SellerTradeParty>
        <Name>Alder Office Ltd</Name>
        <SpecifiedTaxRegistration><ID schemeID="FC">123/456</ID></SpecifiedTaxRegistration>
        <SpecifiedTaxRegistration><ID schemeID="VA">GB980780684</ID></SpecifiedTaxRegistration>
      </SellerTradeParty>
      <BuyerTradeParty><Name>Kestrel Cafés Ltd</Name></BuyerTradeParty>
      <BuyerOrderReferencedDocument><IssuerAssignedID>PO-4188</IssuerAssignedID></BuyerOrderReferencedDocument>
    </ApplicableHeaderTradeAgreement>
    <ApplicableHeaderTradeSettlement>
      <InvoiceCurrencyCode>GBP</InvoiceCurrencyCode>
      <SpecifiedTradeSettlementPaymentMeans>
        <PayeePartyCreditorFinancialAccount><IBANID>GB29NWBK60161331926819</IBANID></PayeePartyCreditorFinancialAccount>
      </SpecifiedTradeSettlementPaymentMeans>
      <ApplicableTradeTax>
        <CalculatedAmount>80.00</CalculatedAmount><TypeCode>VAT</TypeCode><RateApplicablePercent>20</RateApplicablePercent>
      </ApplicableTradeTax>
      <SpecifiedLogisticsServiceCharge><AppliedAmount>150.00</AppliedAmount></SpecifiedLogisticsServiceCharge>
      <SpecifiedTradePaymentTerms>
        <Description>#SKONTO#TAGE=10#PROZENT=2.00#</Description>
        <DueDateDateTime><u:DateTimeString format="102">20260423</u:DateTimeString></DueDateDateTime>
      </SpecifiedTradePaymentTerms>
      <SpecifiedTradeSettlementHeaderMonetarySummation>
        <TaxTotalAmount currencyID="GBP">80.00</TaxTotalAmount>
        <GrandTotalAmount>480.00</GrandTotalAmount>
        <TotalPrepaidAmount>100.00</TotalPrepaidAmount>
        <DuePayableAmount>380.00</DuePayableAmount>
      </SpecifiedTradeSettlementHeaderMonetarySummation>
    </ApplicableHeaderTradeSettlement>
  </r:SupplyChainTradeTransaction>
</r:CrossIndustryInvoice>
