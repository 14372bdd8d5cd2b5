<?xml version="1.0" encoding="UTF-8"?>
<ds:data-stream-collection xmlns:ds="http://scap.nist.gov/schema/scap/source/1.2" xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:cat="urn:oasis:names:tc:entity:xmlns:xml:catalog" id="scap_test_collection_all" schematron-version="1.3">
  <ds:data-stream id="scap_test_datastream_all" scap-version="1.3" use-case="OTHER">
    <ds:dictionaries>
      <ds:component-ref id="scap_test_cref_cpe.xml" xlink:href="#scap_test_comp_cpe.xml">
        <cat:catalog><cat:uri name="oval.xml" uri="#scap_test_cref_oval.xml"/></cat:catalog>
      </ds:component-ref>
    </ds:dictionaries>
    <ds:checklists>
      <ds:component-ref id="scap_test_cref_xccdf.xml" xlink:href="#scap_test_comp_xccdf.xml">
        <cat:catalog><cat:uri name="oval.xml" uri="#scap_test_cref_oval.xml"/></cat:catalog>
      </ds:component-ref>
    </ds:checklists>
    <ds:checks>
      <ds:component-ref id="scap_test_cref_oval.xml" xlink:href="#scap_test_comp_oval.xml"/>
    </ds:checks>
  </ds:data-stream>
  <ds:component id="scap_test_comp_cpe.xml" timestamp="2025-01-01T00:00:00">
    <cpe-list xmlns="http://cpe.mitre.org/dictionary/2.0">
      <cpe-item name="cpe:/o:test:os">
        <title>Test OS</title>
        <check system="http://oval.mitre.org/XMLSchema/oval-definitions-5" href="oval.xml">oval:test:def:2</check>
      </cpe-item>
    </cpe-list>
  </ds:component>
  <ds:component id="scap_test_comp_xccdf.xml" timestamp="2025-01-01T00:00:00">
    <x:Benchmark xmlns:x="http://checklists.nist.gov/xccdf/1.2" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:cpe="http://cpe.mitre.org/language/2.0" id="xccdf_test_benchmark_OS" resolved="false" xml:lang="en">
      <x:status>draft</x:status>
      <x:title>Guide to Test OS – café</x:title>
      <cpe:platform-specification>
        <cpe:platform id="never">
          <cpe:logical-test operator="AND" negate="false">
            <cpe:check-fact-ref system="http://oval.mitre.org/XMLSchema/oval-definitions-5" href="oval.xml" id-ref="oval:test:def:3"/>
          </cpe:logical-test>
        </cpe:platform>
      </cpe:platform-specification>
      <x:platform idref="cpe:/o:test:os"/>
      <x:version>1.0</x:version>
      <x:Profile id="xccdf_test_profile_base">
        <x:title>Base</x:title>
        <x:select idref="xccdf_test_rule_age" selected="true"/>
        <x:select idref="xccdf_test_rule_extra" selected="true"/>
      </x:Profile>
      <x:Profile id="xccdf_test_profile_stig" extends="xccdf_test_profile_base">
        <x:title override="true">STIG</x:title>
        <x:select idref="xccdf_test_rule_extra" selected="false"/>
        <x:select idref="pair" selected="true"/>
        <x:refine-value idref="xccdf_test_value_days" selector="60"/>
        <x:refine-rule idref="xccdf_test_rule_age" severity="high"/>
      </x:Profile>
      <x:Value id="xccdf_test_value_days" type="number" operator="equals">
        <x:title>Days</x:title>
        <x:value selector="60">60</x:value>
        <x:value>90</x:value>
      </x:Value>
      <x:Group id="xccdf_test_group_accounts">
        <x:Rule id="xccdf_test_rule_age" selected="false" severity="medium">
          <x:title>Limit password age</x:title>
          <x:description>Set <h:code>PASS_MAX_DAYS</h:code> to <x:sub idref="xccdf_test_value_days"/> days:<h:pre>chmod 0640 &lt;file&gt;</h:pre></x:description>
          <x:reference href="https://example.org/a">TEST-01-000010</x:reference>
          <x:reference href="https://example.org/b">SV-200010r1_rule</x:reference>
          <x:reference href="https://example.org/c">CCI-000199</x:reference>
          <x:reference href="https://example.org/d">IA-5(1)(d)</x:reference>
          <x:reference href="https://example.org/e">SRG-OS-000076</x:reference>
          <x:reference href="https://example.org/f">PR.AC-1</x:reference>
          <x:fix system="urn:xccdf:fix:script:ansible"><![CDATA[- name: </x:fix> <!DOCTYPE]]></x:fix>
          <x:fix system="urn:xccdf:fix:script:sh" reboot="true">days='<x:sub idref="xccdf_test_value_days"/>' &amp;&amp; <![CDATA[echo "&lt;$days>"]]> &amp;lt;&#33;
</x:fix>
          <x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5">
            <x:check-export export-name="oval:test:var:1" value-id="xccdf_test_value_days"/>
            <x:check-content-ref href="oval.xml" name="oval:test:def:1"/>
          </x:check>
        </x:Rule>
        <!-- <x:Rule id="xccdf_test_rule_withdrawn"> -->
        <x:Rule id="xccdf_test_rule_extra" selected="false">
          <x:title>An alternative that the STIG profile leaves out</x:title>
          <x:reference>TEST-01-000010</x:reference>
        </x:Rule>
        <x:Rule id="xccdf_test_rule_first" selected="false" cluster-id="pair" severity="low">
          <x:title>First half</x:title>
          <x:reference>TEST-01-000020</x:reference>
          <x:fix system="urn:xccdf:fix:script:sh">part=first; exit 3 # no line end</x:fix>
          <x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5">
            <x:check-content-ref href="oval.xml" name="oval:test:def:2"/>
          </x:check>
          <x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5" selector="strict">
            <x:check-content-ref href="oval.xml" name="oval:test:def:3"/>
          </x:check>
        </x:Rule>
        <x:Rule id="xccdf_test_rule_second" selected="false" cluster-id="pair" severity="low">
          <x:title>Second half</x:title>
          <x:reference>TEST-01-000020</x:reference>
          <x:requires idref="xccdf_test_rule_first"/>
          <x:fix system="urn:xccdf:fix:script:sh" reboot="true">part=second</x:fix>
          <x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5" negate="true">
            <x:check-content-ref href="oval.xml" name="oval:test:def:3"/>
          </x:check>
        </x:Rule>
      </x:Group>
      <x:Group id="xccdf_test_group_desktop">
        <x:platform idref="#never"/>
        <x:Rule id="xccdf_test_rule_screen" severity="medium">
          <x:title>Lock the screen</x:title>
          <x:reference>TEST-01-000030</x:reference>
          <x:check system="http://oval.mitre.org/XMLSchema/oval-definitions-5">
            <x:check-content-ref href="oval.xml" name="oval:test:def:2"/>
          </x:check>
        </x:Rule>
      </x:Group>
    </x:Benchmark>
  </ds:component>
  <ds:component id="scap_test_comp_oval.xml" timestamp="2025-01-01T00:00:00">
    <oval_definitions xmlns="http://oval.mitre.org/XMLSchema/oval-definitions-5" xmlns:oval="http://oval.mitre.org/XMLSchema/oval-common-5" xmlns:ind="http://oval.mitre.org/XMLSchema/oval-definitions-5#independent">
      <generator><oval:schema_version>5.11</oval:schema_version><oval:timestamp>2025-01-01T00:00:00</oval:timestamp></generator>
      <definitions>
        <definition id="oval:test:def:1" version="1" class="compliance">
          <metadata><title>At most 60</title><description/></metadata>
          <criteria><criterion test_ref="oval:test:tst:1"/></criteria>
        </definition>
        <definition id="oval:test:def:2" version="1" class="compliance">
          <metadata><title>Always</title><description/></metadata>
          <criteria><criterion test_ref="oval:test:tst:2"/></criteria>
        </definition>
        <definition id="oval:test:def:3" version="1" class="compliance">
          <metadata><title>Never</title><description/></metadata>
          <criteria><extend_definition definition_ref="oval:test:def:2" negate="true"/></criteria>
        </definition>
      </definitions>
      <tests>
        <ind:variable_test id="oval:test:tst:1" version="1" check="all" comment="days">
          <ind:object object_ref="oval:test:obj:1"/><ind:state state_ref="oval:test:ste:1"/>
        </ind:variable_test>
        <ind:family_test id="oval:test:tst:2" version="1" check="all" comment="any">
          <ind:object object_ref="oval:test:obj:2"/>
        </ind:family_test>
      </tests>
      <objects>
        <ind:variable_object id="oval:test:obj:1" version="1"><ind:var_ref>oval:test:var:1</ind:var_ref></ind:variable_object>
        <ind:family_object id="oval:test:obj:2" version="1"/>
      </objects>
      <states>
        <ind:variable_state id="oval:test:ste:1" version="1">
          <ind:value datatype="int" operation="less than or equal">60</ind:value>
        </ind:variable_state>
      </states>
      <variables>
        <external_variable id="oval:test:var:1" version="1" datatype="int" comment="days"/>
      </variables>
    </oval_definitions>
  </ds:component>
</ds:data-stream-collection>
