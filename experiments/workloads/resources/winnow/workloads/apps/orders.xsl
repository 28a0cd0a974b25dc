<?xml version="1.0"?>
<!-- Groups orders by customer, with keys, sorting, number formatting and a recursive template. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="xml" omit-xml-declaration="yes"/>
  <xsl:key name="by-customer" match="order" use="@customer"/>

  <xsl:template match="/orders">
    <report items="{count(//item)}">
      <xsl:for-each select="order[generate-id() = generate-id(key('by-customer', @customer)[1])]">
        <xsl:sort select="count(key('by-customer', @customer))" data-type="number" order="descending"/>
        <xsl:sort select="@id" data-type="number"/>
        <customer name="{@customer}" units="{sum(key('by-customer', @customer)/item/@count)}">
          <xsl:apply-templates select="key('by-customer', @customer)"/>
        </customer>
      </xsl:for-each>
    </report>
  </xsl:template>

  <xsl:template match="order">
    <section>
      <title>Order <xsl:number value="@id + 1" format="I"/></title>
      <initials>
        <xsl:call-template name="initials">
          <xsl:with-param name="text" select="normalize-space(note)"/>
        </xsl:call-template>
      </initials>
      <xsl:apply-templates select="item">
        <xsl:sort select="." lang="en"/>
      </xsl:apply-templates>
    </section>
  </xsl:template>

  <xsl:template match="item[@count * @cents &gt; 400000]">
    <dear><xsl:value-of select="translate(., 'aeiou', 'AEIOU')"/></dear>
  </xsl:template>

  <xsl:template match="item">
    <line total="{format-number(@count * @cents, '#,##0')}"><xsl:value-of select="."/></line>
  </xsl:template>

  <xsl:template name="initials">
    <xsl:param name="text"/>
    <xsl:value-of select="substring($text, 1, 1)"/>
    <xsl:if test="contains($text, ' ')">
      <xsl:call-template name="initials">
        <xsl:with-param name="text" select="substring-after($text, ' ')"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
